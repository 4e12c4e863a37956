# Jobs for GitLab CI, to be included. docs/ci.md shows how to use them.
#
# TD_ARCHIVE           The URL of td's archive. Not needed if the image has td-ci in its PATH.
# TD_DOTNET_TEST_ARGS  The arguments of your dotnet test command.
# TD_ARGS              td's options.
# TD_MODE              For td-test: test, or shadow.
# TD_PULL_REQUEST_MAP  For td-test: set it to "" to store no traces in merge requests.
# TD_MAP_TOKEN         A token with the read_api scope, if the job token may not download artifacts.

.td:
  before_script:
    - |
      if [ -n "${TD_ARCHIVE:-}" ]; then
        td_home=$(mktemp -d)
        curl --fail --silent --show-error --location "$TD_ARCHIVE" |
          tar --extract --gzip --strip-components=1 --directory "$td_home"
        export PATH="$td_home/bin:$PATH"
      fi

td-record:
  extends: .td
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      variables:
        TD_FULL: --full
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - TD_ARGS="${TD_FULL:-} ${TD_ARGS:-}" td-ci record
  # The cache is for the next recording. Only protected branches share this cache, so merge requests get the artifact.
  cache:
    key: td-map
    paths: [.td/map.db]
    when: always
  artifacts:
    paths: [.td/map.db]
    when: always
    expire_in: 1 week

td-whole-suite:
  extends: .td
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - TD_RUN_ALL=1 td-ci test

td-test:
  extends: .td
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - |
      td_token="job_token=$CI_JOB_TOKEN"
      [ -z "${TD_MAP_TOKEN:-}" ] || td_token="private_token=$TD_MAP_TOKEN"
      curl --fail --silent --show-error --location --create-dirs --output .td/map.db \
        "$CI_API_V4_URL/projects/$CI_PROJECT_ID/jobs/artifacts/$CI_DEFAULT_BRANCH/raw/.td/map.db?job=td-record&$td_token" ||
        echo "The map could not be downloaded."
      unset TD_MAP_TOKEN
    - TD_PULL_REQUEST_MAP="${TD_PULL_REQUEST_MAP-.td/pull-request/map.db}" td-ci "${TD_MODE:-test}"
  # The traces of this merge request. td-record uses another key and another path.
  cache:
    key: td-pull-request-$CI_MERGE_REQUEST_IID
    paths: [.td/pull-request/map.db]
    when: always
