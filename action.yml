name: td
description: Run only the .NET tests that a change can affect.

inputs:
  mode:
    description: test, record or shadow.
    default: test
  dotnet-test-args:
    description: The arguments of your dotnet test command. Use the same value in every mode.
    default: ""
  td-args:
    description: td's options, such as --full or --report-trx.
    default: ""
  archive:
    description: The URL of td's archive. Without it td is built from this action's source, and cached.
    default: ""
  map-key:
    description: Distinguishes the maps of jobs that test different things.
    default: default
  record-pull-requests:
    description: Whether a pull request stores its traces, so that its later pushes run fewer tests.
    default: "true"

outputs:
  total:
    description: The number of test results.
    value: ${{ steps.td.outputs.total }}
  passed:
    description: The number of passed tests.
    value: ${{ steps.td.outputs.passed }}
  failed:
    description: The number of failed tests.
    value: ${{ steps.td.outputs.failed }}
  skipped:
    description: The number of tests that their framework skipped.
    value: ${{ steps.td.outputs.skipped }}
  classes_selected:
    description: The number of test classes that td selected.
    value: ${{ steps.td.outputs.classes_selected }}
  classes_left_out:
    description: The number of test classes that td did not select.
    value: ${{ steps.td.outputs.classes_left_out }}
  classes_deferred:
    description: The number of selected classes that did not run because of --budget, --remaining or --fail-fast.
    value: ${{ steps.td.outputs.classes_deferred }}
  changes_exercised:
    description: The percentage of the changed code that the selection covers and that the classes that ran cover too.
    value: ${{ steps.td.outputs.changes_exercised }}
  partial:
    description: Whether any test did not run because of selection, a budget, sharding or an interruption (true or false).
    value: ${{ steps.td.outputs.partial }}
  empty:
    description: Whether there is no test result (true or false).
    value: ${{ steps.td.outputs.empty }}
  interrupted:
    description: Whether a signal interrupted td (true or false).
    value: ${{ steps.td.outputs.interrupted }}
  line_coverage:
    description: With coverage, the percentage of lines that the whole suite covers.
    value: ${{ steps.td.outputs.line_coverage }}
  branch_coverage:
    description: With coverage, the percentage of branches that the whole suite covers.
    value: ${{ steps.td.outputs.branch_coverage }}
  diff_coverage:
    description: With coverage, the percentage of the changed lines that the whole suite covers.
    value: ${{ steps.td.outputs.diff_coverage }}
  coverage_complete:
    description: With coverage, whether it is known for all projects (true or false).
    value: ${{ steps.td.outputs.coverage_complete }}

runs:
  using: composite
  steps:
    - id: source
      name: Identify this version of td
      if: inputs.archive == ''
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find CMakeLists.txt ci cmake include schemas scripts src -type f -print0 | sort -z | xargs -0 sha256sum | cat - /etc/os-release | sha256sum)
        echo "key=td-program-$(uname -m)-${hash:0:16}" >>"$GITHUB_OUTPUT"
        command -v td-ci >/dev/null || echo "build=true" >>"$GITHUB_OUTPUT"

    - id: program-cache
      if: steps.source.outputs.build
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/td
        key: ${{ steps.source.outputs.key }}

    - name: Install td
      if: inputs.archive != '' || steps.source.outputs.build
      shell: bash
      env:
        TD_ARCHIVE: ${{ inputs.archive }}
      run: |
        if [[ ! -x $RUNNER_TEMP/td/bin/td ]]; then
          if [[ ! $TD_ARCHIVE ]]; then
            "$GITHUB_ACTION_PATH/scripts/package"
            TD_ARCHIVE=file://$(echo "$GITHUB_ACTION_PATH"/build/packages/td-*.tar.gz)
          fi
          mkdir -p "$RUNNER_TEMP/td"
          curl --fail --silent --show-error --location "$TD_ARCHIVE" |
            tar --extract --gzip --strip-components=1 --directory "$RUNNER_TEMP/td"
        fi
        echo "$RUNNER_TEMP/td/bin" >>"$GITHUB_PATH"

    # Saved immediately, because actions/cache saves nothing if a later step of the job fails.
    - if: steps.source.outputs.build && steps.program-cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/td
        key: ${{ steps.source.outputs.key }}

    - uses: actions/cache/restore@v6
      with:
        path: .td/map.db
        key: td-map-${{ inputs.map-key }}-run-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: td-map-${{ inputs.map-key }}-run-

    - id: pull-request-map
      if: inputs.mode == 'test' && inputs.record-pull-requests == 'true' && github.event_name == 'pull_request'
      uses: actions/cache/restore@v6
      with:
        path: .td/pull-request/map.db
        key: td-pull-request-${{ github.event.number }}-${{ inputs.map-key }}-run-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: td-pull-request-${{ github.event.number }}-${{ inputs.map-key }}-run-

    # With exec, the signal that cancels the job reaches td, which then writes its reports.
    - id: td
      name: Run td
      shell: bash
      env:
        TD_MODE: ${{ inputs.mode }}
        TD_ARGS: ${{ inputs.td-args }}
        TD_DOTNET_TEST_ARGS: ${{ inputs.dotnet-test-args }}
        TD_PULL_REQUEST_MAP: ${{ steps.pull-request-map.outcome == 'success' && '.td/pull-request/map.db' || '' }}
      run: exec td-ci "$TD_MODE"

    # The map is saved even if a test failed, but never after running a pull request's code.
    - if: always() && inputs.mode == 'record' && contains(fromJSON('["push", "schedule", "workflow_dispatch"]'), github.event_name)
      uses: actions/cache/save@v6
      with:
        path: .td/map.db
        key: td-map-${{ inputs.map-key }}-run-${{ github.run_id }}-${{ github.run_attempt }}

    # GitHub confines the caches of a pull_request event to that pull request, so main cannot restore this one.
    - if: always() && inputs.mode == 'test' && inputs.record-pull-requests == 'true' && github.event_name == 'pull_request'
      uses: actions/cache/save@v6
      with:
        path: .td/pull-request/map.db
        key: td-pull-request-${{ github.event.number }}-${{ inputs.map-key }}-run-${{ github.run_id }}-${{ github.run_attempt }}
