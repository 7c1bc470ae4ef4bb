name: cudalint
description: Check CUDA kernels together with their launches and the target GPU. Needs no GPU or toolkit.

inputs:
  paths:
    description: Files and folders to lint, separated by spaces.
    default: .
  args:
    description: Further options, separated by spaces, such as "--gpu t4 --strict".
    default: ""
  sarif-file:
    description: Also write the findings to this file as SARIF.
    default: ""

runs:
  using: composite
  steps:
    - name: Run cudalint
      shell: bash
      # Inputs pass through the environment, so that the shell never reads them as code.
      env:
        LINT_PATHS: ${{ inputs.paths }}
        LINT_ARGS: ${{ inputs.args }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        venv="$RUNNER_TEMP/cudalint-venv"
        python3 -I -m venv "$venv"
        bin="$venv/bin"
        [ -d "$bin" ] || bin="$venv/Scripts"
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

        read -r -a words <<< "${LINT_ARGS//$'\n'/ } -- ${LINT_PATHS//$'\n'/ }"
        if [ -n "$SARIF_FILE" ]; then
          # The run below gives the verdict, from the cache that this one fills.
          "$bin/cudalint" check --quiet --format sarif "${words[@]}" > "$SARIF_FILE" || true
        fi
        "$bin/cudalint" check --format github "${words[@]}"
