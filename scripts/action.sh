#!/usr/bin/env bash
# The GitHub Action (action.yml). It runs on macOS's bash 3 too.
set -eo pipefail

binary=$ANIMC_BINARY
if [[ -z $binary ]]; then
    folder=$RUNNER_TEMP/animc
    binary=$folder/bin/animc
    mkdir -p "$folder/bin"
    release=$GITHUB_SERVER_URL/$ANIMC_REPOSITORY/releases/download/$ANIMC_REF/animc-$RUNNER_OS-$RUNNER_ARCH.tar.gz
    if [[ $ANIMC_REF == v[0-9]* ]] && curl --fail --silent --location --retry 3 --output "$folder/release.tar.gz" "$release"; then
        tar -xzf - -C "$folder/bin" <"$folder/release.tar.gz"
    else
        echo "There is no release for this version and system, so animc is built from source."
        cargo install --locked --path "$GITHUB_ACTION_PATH/crates/animc" --root "$folder"
    fi
fi

arguments=()
add_lines() {
    local line
    while IFS= read -r line; do
        line=${line%$'\r'}
        [[ -z $line ]] || arguments+=("$line")
    done <<<"$1"
}
[[ $ANIMC_STRICT != true ]] || arguments+=(--strict)
add_lines "$ANIMC_ARGS"
arguments+=(--)
add_lines "$ANIMC_PATHS"

# The run below gives the status.
[[ -z $ANIMC_SARIF ]] || "$binary" validate --format sarif "${arguments[@]}" >"$ANIMC_SARIF" || true
"$binary" validate --format github "${arguments[@]}"
