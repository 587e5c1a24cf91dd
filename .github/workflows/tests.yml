name: tests
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - if: runner.os != 'Windows'
        run: .ci/run
      # The other tests start POSIX shells, or commands that do not run on Windows.
      - if: runner.os == 'Windows'
        shell: bash
        env:
          PYTHONUTF8: 1
        run: |
          python -m venv .venv
          .venv/Scripts/pip install --quiet --requirement requirements-dev.txt
          .venv/Scripts/pip install --quiet --no-deps --no-build-isolation --editable .
          .venv/Scripts/pytest tests/test_portable.py tests/rules/test_cases.py
