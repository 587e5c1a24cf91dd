- repo: local
  hooks:
    - id: mihenk
      name: mihenk
      entry: mihenk hook framework
      language: system
      stages: [pre-commit, pre-merge-commit, pre-push, manual]
      always_run: true
      require_serial: true
