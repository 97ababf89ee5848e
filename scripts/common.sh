#!/usr/bin/env bash
# What the shell scripts share. Sourcing it changes to the top of the source tree.
# shellcheck disable=SC2034 # The scripts that source this use its variables.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

cache=${XDG_CACHE_HOME:-$HOME/.cache}/hbase-presplit

linter_pins=(ruff==0.8.4 mypy==1.14.0)
linters=$cache/linters-$(cksum <<<"${linter_pins[*]}" | cut -d ' ' -f 1)

heading() {
    printf '\n== %s\n' "$*"
}

# prefetch_jars [OPTION...]: Maven mostly waits for the network, so let it run beside the build.
# Whatever needs the jars waits for them, and tries again if this failed. It ends with the script.
prefetch_jars() {
    setpriv --pdeathsig=TERM scripts/local-hbase fetch "$@" >/dev/null &
}

# configure FOLDER [OPTION...]: set up a build folder, or bring an old one to these options.
configure() {
    local folder=$1
    shift
    if [[ ! -f $folder/build.ninja ]]; then
        meson setup "$folder" "$@"
    elif (($# > 0)); then
        meson configure "$folder" "$@"
    fi
}

# Build in build/, unless PRESPLIT_BINARIES names the binaries to test.
build_unless_given() {
    [[ -z ${PRESPLIT_BINARIES:-} ]] || return 0
    heading "Building"
    configure build
    meson compile -C build
}
