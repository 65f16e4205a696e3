#!/usr/bin/env bash
# Builds animc.jar with the JDK alone, into the folder given or into target/ beside this script.
set -euo pipefail
home="$(cd "$(dirname "$0")" && pwd)"
out="${1:-$home/target}"
classes="$(mktemp -d)"
trap 'rm -r "$classes"' EXIT

javac --release 17 -encoding UTF-8 -Xlint:all -Xdoclint:all/protected -Werror -d "$classes" \
    "$home"/src/main/java/module-info.java "$home"/src/main/java/animc/*.java
mkdir -p "$out"
jar --create --file "$out/animc.jar" -C "$classes" .
