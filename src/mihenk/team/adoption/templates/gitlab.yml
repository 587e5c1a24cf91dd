mihenk:
  stage: {{ stage }}
  image: python:3.13
  needs: []
  before_script: []
  rules:
{% if on_branches %}
    - if: $CI_COMMIT_BRANCH
{% else %}
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # GitLab shows a report only against one from the target branch, where this finds nothing.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
{% endif %}
  variables:
    GIT_DEPTH: 0
  script:
    - pip install "{{ source.for_pip if source else "${MIHENK_SOURCE:?set this CI variable}" }}"
    - git fetch --quiet origin "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-$CI_DEFAULT_BRANCH}"
    - target=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$(git rev-parse FETCH_HEAD)}
    # In a merged results pipeline, HEAD is a merge that GitLab made.
    - >-
      mihenk diff "$target...${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-HEAD}" --policy-from "$target"
      --fail-on medium --format gitlab -o gl-code-quality-report.json
  artifacts:
    when: always
    reports:
      codequality: gl-code-quality-report.json
