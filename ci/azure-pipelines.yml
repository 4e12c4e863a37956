# Steps for an Azure Pipelines job on Linux. docs/ci.md shows how to use them.

parameters:
  - name: mode
    type: string
    default: test
    values: [test, record, shadow]
  # The arguments of your dotnet test command. Use the same value in every mode.
  - name: dotnetTestArgs
    type: string
    default: ""
  # td's options, such as --full or --report-azdo.
  - name: tdArgs
    type: string
    default: ""
  # The URL of td's archive. Not needed if the agent has td-ci in its PATH.
  - name: archive
    type: string
    default: ""
  # The map is taken from this branch's latest run that saved one, and no other branch saves one.
  - name: mapBranch
    type: string
    default: refs/heads/main
  # Distinguishes the maps of jobs that test different things.
  - name: mapKey
    type: string
    default: default
  # Whether a pull request stores its traces, so that its later pushes run fewer tests.
  - name: recordPullRequests
    type: boolean
    default: "true"
  # --publish-azdo-test-results needs $(System.AccessToken) here. Your tests can then read it too.
  - name: accessToken
    type: string
    default: ""
  # The name of the step that runs td, and so the prefix of its outputs: td.partial. Unique within a job.
  - name: stepName
    type: string
    default: td

steps:
  - bash: |
      set -euo pipefail
      mkdir -p "$AGENT_TEMPDIRECTORY/td"
      curl --fail --silent --show-error --location "$TD_ARCHIVE" |
        tar --extract --gzip --strip-components=1 --directory "$AGENT_TEMPDIRECTORY/td"
      echo "##vso[task.prependpath]$AGENT_TEMPDIRECTORY/td/bin"
    displayName: Install td
    condition: and(succeeded(), ne('${{ parameters.archive }}', ''))
    env:
      TD_ARCHIVE: ${{ parameters.archive }}

  # The map is an artifact, since Cache@2 saves nothing when a test fails. The task downloads from one run
  # only, so the tag excludes runs that saved no map. After a failed step the map is still restored and saved again,
  # so that it outlives the retention period of the run that recorded it.
  - task: DownloadPipelineArtifact@2
    displayName: Restore td's map
    condition: succeededOrFailed()
    continueOnError: true # Without a map, all tests run.
    inputs:
      buildType: specific
      project: $(System.TeamProjectId)
      definition: $(System.DefinitionId)
      buildVersionToDownload: latestFromBranch
      branchName: ${{ parameters.mapBranch }}
      allowPartiallySucceededBuilds: true
      allowFailedBuilds: true
      tags: td-map-${{ parameters.mapKey }}
      artifactName: td-map-${{ parameters.mapKey }}
      targetPath: $(System.DefaultWorkingDirectory)/.td

  # Azure Pipelines confines the cache of a pull request to that pull request, and saves it if the job succeeds.
  - task: Cache@2
    displayName: Cache the pull request's map
    condition: and(succeeded(), eq('${{ parameters.mode }}', 'test'), eq('${{ parameters.recordPullRequests }}', 'true'), startsWith(variables['Build.SourceBranch'], 'refs/pull/'))
    inputs:
      key: '"td-pull-request" | "${{ parameters.mapKey }}" | "$(Build.BuildId)"'
      restoreKeys: '"td-pull-request" | "${{ parameters.mapKey }}"'
      path: $(System.DefaultWorkingDirectory)/.td/pull-request

  # With exec, the signal that cancels the job reaches td, which then writes its reports.
  - bash: |
      if [[ $BUILD_SOURCEBRANCH == refs/pull/* && ${TD_RECORD,,} == true ]]; then
        mkdir -p .td/pull-request
        export TD_PULL_REQUEST_MAP=.td/pull-request/map.db
      fi
      unset TD_RECORD
      exec td-ci "$TD_MODE"
    name: ${{ parameters.stepName }}
    displayName: Run td
    env:
      TD_MODE: ${{ parameters.mode }}
      TD_ARGS: ${{ parameters.tdArgs }}
      TD_DOTNET_TEST_ARGS: ${{ parameters.dotnetTestArgs }}
      TD_RECORD: ${{ parameters.recordPullRequests }}
      TD_FETCH_TOKEN: $(System.AccessToken)
      SYSTEM_ACCESSTOKEN: ${{ parameters.accessToken }}

  # These steps also run after a failure or a cancellation. A pull request's branch is refs/pull/N/merge.
  - bash: |
      if [[ -s .td/map.db ]]; then has_map=true; else has_map=false; fi
      echo "##vso[task.setvariable variable=tdHasMap]$has_map"
    displayName: Check for td's map
    condition: and(always(), eq('${{ parameters.mode }}', 'record'), eq(variables['Build.SourceBranch'], '${{ parameters.mapBranch }}'))

  - task: PublishPipelineArtifact@1
    displayName: Save td's map
    condition: and(always(), eq('${{ parameters.mode }}', 'record'), eq(variables['Build.SourceBranch'], '${{ parameters.mapBranch }}'), eq(variables['tdHasMap'], 'true'))
    continueOnError: true # A second attempt of the job cannot replace the first one's artifact.
    inputs:
      targetPath: $(System.DefaultWorkingDirectory)/.td/map.db
      artifact: td-map-${{ parameters.mapKey }}

  - bash: echo "##vso[build.addbuildtag]td-map-$TD_MAP_KEY"
    displayName: Tag the run that has td's map
    condition: and(always(), eq('${{ parameters.mode }}', 'record'), eq(variables['Build.SourceBranch'], '${{ parameters.mapBranch }}'), eq(variables['tdHasMap'], 'true'))
    continueOnError: "true"
    env:
      TD_MAP_KEY: ${{ parameters.mapKey }}
