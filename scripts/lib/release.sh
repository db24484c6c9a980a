# shellcheck shell=bash disable=SC2034
# Builds for a release, for this machine or for arm64. Needs all.sh.
# A cross build takes its libraries from a folder of unpacked packages, so the machine's own packages stay as they are.

VERSION=$(sed -n 's/^project(Watchbill VERSION \([0-9.]*\) .*/\1/p' "$ROOT/CMakeLists.txt")
NATIVE=$(dpkg --print-architecture)

# unpack_sysroot FOLDER: fetches the arm64 libraries, with an apt state of its own.
unpack_sysroot() {
    local work=$1.new package link target
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State=$work/state"
        -o "Dir::State::status=$work/state/status" -o "Dir::Cache=$work/cache" -o Debug::NoLocking=true)
    say "Fetching the arm64 libraries"
    rm -rf "$work"
    mkdir -p "$work"/{state/lists/partial,cache/archives/partial,root}
    touch "$work/state/status"
    quietly "${apt[@]}" update || die "cannot read the arm64 package lists"
    quietly "${apt[@]}" install --download-only --no-install-recommends libc6-dev "${LIBRARY_PACKAGES[@]}" \
        libcriterion-dev || die "cannot fetch the arm64 packages"
    for package in "$work"/cache/archives/*.deb; do dpkg-deb --extract "$package" "$work/root"; done
    # An absolute link would lead to this machine's files.
    while read -r link target; do
        ln -sfn "$(realpath -ms --relative-to "${link%/*}" "$work/root$target")" "$link"
    done < <(find "$work/root" -type l -lname '/*' -printf '%p %l\n')
    mv "$work/root" "$1"
    rm -rf "$work"
}

# choose_architecture NAME: sets ARCH, BUILD, SYSROOT (empty for this machine) and TOOL, the prefix of binutils' names.
choose_architecture() {
    [[ $1 == "$NATIVE" || $1 == arm64 ]] || bad_usage "--arch is $NATIVE or arm64"
    ARCH=$1 BUILD=$ROOT/build-$1 SYSROOT='' TOOL=''
    [[ $ARCH != "$NATIVE" ]] || return 0
    SYSROOT=$WATCHBILL_CACHE/sysroot-arm64 TOOL=aarch64-linux-gnu-
}

# configure_release [CMAKE_OPTION...]
configure_release() {
    need_build_packages
    if [[ -n $SYSROOT ]]; then
        need_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user:qemu-aarch64
        [[ -d $SYSROOT ]] || unpack_sysroot "$SYSROOT"
        set -- --toolchain "$ROOT/cmake/arm64.cmake" "-DCMAKE_SYSROOT=$SYSROOT" "$@"
    fi
    configure "$BUILD" "$@"
}

# Builds every program into BUILD/bin.
build_release() {
    configure_release -DWATCHBILL_TESTS=OFF
    build "$BUILD"
}

# needed_libraries FILE: prints the names of the shared libraries that FILE itself links.
needed_libraries() { readelf --dynamic "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]$/\1/p'; }

# package_of LIBRARY: prints the Debian package that holds it. The name is the same on every architecture.
package_of() { dpkg-query --search "*/lib/$(gcc -print-multiarch)/$1" | sed -n '1s/:.*//p'; }
