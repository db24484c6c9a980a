# shellcheck shell=bash
# Configures and builds the project, quietly unless that fails. Needs common.sh.

# quietly COMMAND...: shows the output of COMMAND only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) && return
    say "$output"
    return 1
}

# configure FOLDER [CMAKE_OPTION...]. A folder that exists keeps its generator.
configure() {
    local defaults=(CMAKE_GENERATOR=Ninja)
    if have ccache; then defaults+=(CMAKE_C_COMPILER_LAUNCHER=ccache); fi
    quietly env "${defaults[@]}" cmake -S "$ROOT" -B "$@" || die "cannot configure $1"
}

# build FOLDER [TARGET...]: all targets, if none is named.
build() {
    local folder=$1
    shift
    say "Building in ${folder#"$ROOT"/}"
    quietly cmake --build "$folder" --parallel "$(nproc)" --target "${@:-all}" || die "the build failed"
}

# Prints the name of each program in the source tree, the supervisor aside: the daemons and the kubectl plugin.
list_programs() {
    local file
    for file in "$ROOT"/cmd/*/CMakeLists.txt; do
        [[ ! -e $file ]] || basename "${file%/*}"
    done
}

# Builds the supervisor and every other program, and sets BIN.
build_programs() {
    local programs
    mapfile -t programs < <(echo watchbilld && list_programs)
    configure "$ROOT/build"
    build "$ROOT/build" "${programs[@]}"
    export BIN=$ROOT/build/bin
}
