name: mihenk
description: >-
  Reviews a pull request for flaky and weakened tests, and with a model for defects.
  It needs no key and no checkout, and runs none of the pull request's code.
branding:
  icon: check-square
  color: gray-dark

inputs:
  fail-on:
    description: The least severity that fails the job. Unset, review.fail_on of the base, else medium.
    default: ""
  post:
    description: Whether to post a review. Otherwise, or when the token may not, lines are annotated.
    default: "true"
  provider:
    description: anthropic, openai, gemini, ollama or openai-compatible. Unset, the rules run alone.
    default: ""
  model:
    description: The provider's model.
    default: ""
  base-url:
    description: The address of the provider's API, if it is not the usual one.
    default: ""
  api-key:
    description: The provider's key. Where GitHub withholds it, as from a fork, the rules run alone.
    default: ""
  max-cost:
    description: The most dollars that a review may be expected to cost. A dearer one fails the job.
    default: "2"
  sarif-file:
    description: Also write the findings to this file as SARIF. A job that fails early leaves no such file.
    default: ""
  pull-request:
    description: The number of the pull request. Unset, that of the event or of the merge queue's entry.
    default: ""
  token:
    description: The token that reads the pull request and posts the review.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    # Any later step can fail, and a job may upload the file all the same.
    - name: Remove an earlier result
      shell: bash
      env:
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        if [ -f "$SARIF_FILE" ] && grep -q '"runs"' -- "$SARIF_FILE"; then
          rm -- "$(realpath -- "$SARIF_FILE")"
        fi

    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.13"
        update-environment: false

    - name: Install mihenk
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PROVIDER: ${{ inputs.provider }}
      # In a container, this Python is mounted at another path and does not find its own library.
      # -I keeps a checked-out pull request from supplying modules named venv or pip.
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        if [ "$RUNNER_OS" = Windows ]; then BIN=Scripts; else BIN=bin; fi
        "$PYTHON" -I -m venv "$RUNNER_TEMP/mihenk"
        "$RUNNER_TEMP/mihenk/$BIN/python" -I -m pip install --quiet --no-compile \
          --disable-pip-version-check --constraint "$GITHUB_ACTION_PATH/requirements-dev.txt" \
          "$GITHUB_ACTION_PATH${PROVIDER:+[models]}"

    - name: Review
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        GH_TOKEN: ${{ inputs.token }}
        PULL: ${{ inputs.pull-request }}
        # GitHub gives no secrets to the pull_request jobs of forks and of Dependabot.
        NO_SECRETS: >-
          ${{ github.event_name == 'pull_request' && (github.actor == 'dependabot[bot]'
          || github.event.pull_request.head.repo.full_name != github.repository) }}
        FAIL_ON: ${{ inputs.fail-on }}
        POST: ${{ inputs.post }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        MIHENK_PROVIDER: ${{ inputs.provider }}
        MIHENK_MODEL: ${{ inputs.model }}
        MIHENK_BASE_URL: ${{ inputs.base-url }}
        MIHENK_API_KEY: ${{ inputs.api-key }}
        MIHENK_REVIEW_CONFIRM_COST_USD: ${{ inputs.max-cost }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        if [ "$RUNNER_OS" = Windows ]; then BIN=Scripts; else BIN=bin; fi
        options=(remote action)
        if [ -n "$FAIL_ON" ]; then options+=("--fail-on=$FAIL_ON"); fi
        if [ -n "$SARIF_FILE" ]; then options+=(--sarif "--output=$SARIF_FILE"); fi
        case "$POST" in
          true | True | TRUE) ;;
          false | False | FALSE) options+=(--no-post) ;;
          *) echo "::error title=mihenk::The input post must be true or false."; exit 2 ;;
        esac
        if [ -n "$MIHENK_PROVIDER" ] && [ -z "$MIHENK_API_KEY" ] && [ "$NO_SECRETS" = true ]; then
          echo "::notice title=mihenk::This job gets no secrets, so the rules run without the model."
          options+=(--no-model)
        fi
        if [ -n "$PULL" ]; then options+=(-- "$PULL"); fi
        "$RUNNER_TEMP/mihenk/$BIN/mihenk" "${options[@]}"
