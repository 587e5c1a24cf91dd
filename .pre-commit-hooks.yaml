- id: mihenk
  name: mihenk
  description: Catches flaky and weakened tests, and secrets. It needs no key and no network.
  entry: mihenk hook framework
  language: python
  minimum_pre_commit_version: "3.2.0"
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  # A commit that only deletes a test passes no file.
  always_run: true
  require_serial: true
  # Findings below the gate are worth seeing too.
  verbose: true
