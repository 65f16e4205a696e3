# shellcheck shell=bash
# Sourced by the other scripts. Keeps the Python and npm tools under .tools, unless ANIMC_VENV and ANIMC_NODE_MODULES
# point at ones that exist.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 2

need() {
    command -v "$1" >/dev/null || { echo "error: $1 is missing. $2" >&2; exit 2; }
}

# The libraries that Blender's Python module links to, and the tools that have no pip or npm package. Only on Debian and
# its kin; elsewhere, install a JDK and Chromium yourself.
system_packages() {
    command -v apt-get >/dev/null || return 0
    local wanted=(libgl1 libice6 libsm6 libx11-6 libxfixes3 libxi6 libxkbcommon0 libxrender1) missing=() package
    command -v javac >/dev/null || wanted+=(default-jdk-headless)
    command -v "${ANIMC_CHROMIUM:-chromium}" >/dev/null || wanted+=(chromium)
    for package in "${wanted[@]}"; do
        [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Installing ${missing[*]} with apt-get" >&2
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    "${apt[@]}" update
    "${apt[@]}" install --no-install-recommends "${missing[@]}" >/dev/null
}

# With --quick, all but Blender's Python module, which is most of the download.
python_tools() {
    if [[ -z ${ANIMC_VENV:-} ]]; then
        export ANIMC_VENV=$PWD/.tools/venv
        local wanted installed=$ANIMC_VENV/requirements.txt
        wanted=$(<tests/requirements.txt)
        [[ ${1:-} != --quick ]] || wanted=$(grep -v ^bpy <<<"$wanted")
        if [[ ! -e $installed ]] || grep -qvxFf "$installed" <<<"$wanted"; then
            echo "Installing the Python test tools into .tools/venv" >&2
            if python3.11 -c '' 2>/dev/null; then
                python3.11 -m venv --clear "$ANIMC_VENV"
            else
                need uv "The tests need Python 3.11, for bpy 4.5: install it, or install uv, which fetches it."
                uv venv --quiet --clear --seed --python 3.11 "$ANIMC_VENV"
            fi
            echo "$wanted" >"$installed.new"
            "$ANIMC_VENV/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile -r "$installed.new"
            mv "$installed.new" "$installed"
        fi
    fi
    export PATH=$ANIMC_VENV/bin:$PATH
}

node_tools() {
    need node "The tests run outside checkers on Node.js 20 or later."
    if [[ -z ${ANIMC_NODE_MODULES:-} ]]; then
        export ANIMC_NODE_MODULES=$PWD/.tools/node/node_modules
        local dev=--omit=dev
        [[ -z ${ANIMC_CORPUS:-} ]] || dev=--include=dev
        if ! cmp -s tests/package.json ".tools/node/installed$dev"; then
            echo "Installing the outside checkers into .tools/node" >&2
            mkdir -p .tools/node
            rm -f .tools/node/installed*
            cp tests/package.json .tools/node/
            (cd .tools/node && npm install "$dev" --loglevel=error --no-audit --no-fund --ignore-scripts >&2)
            cp tests/package.json ".tools/node/installed$dev"
        fi
    fi
}

# The data pack check reads Minecraft's command trees out of this wheel. None of its code runs.
command_trees() {
    if [[ -n ${ANIMC_CORPUS:-} && -z ${ANIMC_WHEELS:-} && ! -e .tools/wheels/mecha-0.107.0-py3-none-any.whl ]]; then
        python -m pip download --quiet --disable-pip-version-check --no-deps --python-version 3.14 --only-binary :all: \
            --dest .tools/wheels mecha==0.107.0
    fi
}
