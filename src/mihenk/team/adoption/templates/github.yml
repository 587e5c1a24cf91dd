name: mihenk
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:
permissions:
  contents: read # with write, the threads of fixed findings are resolved too
  pull-requests: write
concurrency:
  group: mihenk-{{ "${{ github.event.pull_request.number || github.ref }}" }}
jobs:
  mihenk:
    runs-on: ubuntu-latest
    steps:
{% if source and source.host == "github.com" %}
      - uses: {{ source.path }}@{{ source.revision }}
{% else %}
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
{% if source %}
      - run: pip install "{{ source.for_pip }}"
{% else %}
      - run: pip install "${MIHENK_SOURCE:?set this variable of the repository}"
        env:
          MIHENK_SOURCE: {{ "${{ vars.MIHENK_SOURCE }}" }}
{% endif %}
      - run: mihenk remote action
        env:
          GH_TOKEN: {{ "${{ github.token }}" }}
{% endif %}
