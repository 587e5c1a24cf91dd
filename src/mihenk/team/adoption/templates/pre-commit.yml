{% if source %}
- repo: {{ source.address }}
  rev: "{{ source.revision }}"
  hooks:
    - id: mihenk
{% else %}
- repo: local
  hooks:
    - id: mihenk
      name: mihenk
      entry: mihenk hook framework
      language: system
      stages: [pre-commit, pre-merge-commit, pre-push, manual]
      always_run: true
      require_serial: true
{% endif %}
