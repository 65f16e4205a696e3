name: animc validate
description: Checks animations and Bedrock packs, and marks each finding on its line
branding: { icon: check-circle, color: green }

inputs:
  paths:
    description: Files, folders and archives to check, one a line
    default: .
  strict:
    description: Whether warnings fail the job too
    default: "false"
  args:
    description: More arguments for `animc validate`, one a line
    default: ""
  sarif:
    description: A file to write the findings to as SARIF, for code scanning
    default: ""
  binary:
    description: An animc to use. Without it, the action downloads the release of its own tag, or else builds itself
    default: ""

runs:
  using: composite
  steps:
    # Inputs go in as variables, so that no text in them is ever run as a command.
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
      env:
        ANIMC_PATHS: ${{ inputs.paths }}
        ANIMC_STRICT: ${{ inputs.strict }}
        ANIMC_ARGS: ${{ inputs.args }}
        ANIMC_SARIF: ${{ inputs.sarif }}
        ANIMC_BINARY: ${{ inputs.binary }}
        ANIMC_REPOSITORY: ${{ github.action_repository }}
        ANIMC_REF: ${{ github.action_ref }}
