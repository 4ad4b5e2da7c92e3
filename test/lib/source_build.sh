# shellcheck shell=bash
# Builds a server with assertions from Debian's source package, in the cache.

# The release of Debian that carries each version's source.
declare -A debian_releases=([15]=bookworm [18]=sid)
source_packages=(gcc make bison flex perl bzip2 pkg-config zlib1g-dev liblz4-dev libzstd-dev debian-archive-keyring)

# Prints the address from which this machine gets its own release.
debian_archive() {
    local release
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    # shellcheck disable=SC2016 # The fields are apt's.
    apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release" 'Component: main' |
        grep -m 1 -E '/debian/?$'
}

# download_source VERSION DIRECTORY: unpacks into DIRECTORY/source. Apt gets lists and sources of its own.
download_source() {
    local version=$1 state=$2/apt archive
    archive=$(debian_archive)
    [[ -n $archive ]] || die "PostgreSQL's source comes from Debian's archive, which is not among apt's sources"
    mkdir -p "$state"/{lists/partial,cache,none} "$2/source"
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
        "$archive ${debian_releases[$version]} main" >"$state/sources.list"
    cat >"$state/apt.conf" <<END
Dir::Etc::SourceList "$state/sources.list";
Dir::Etc::SourceParts "$state/none";
Dir::State::Lists "$state/lists";
Dir::Cache "$state/cache";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
END
    quietly apt-get -c "$state/apt.conf" update &&
        (cd "$state" && quietly apt-get -c apt.conf source --download-only --only-source "postgresql-$version") &&
        tar -xf "$state"/*.orig.tar.bz2 -C "$2/source" --strip-components=1 --no-same-owner &&
        rm -rf "$state"
}

# build_source DIRECTORY: from DIRECTORY/source into DIRECTORY/build and DIRECTORY/server.
build_source() {
    local make=(quietly make -j "$CMAKE_BUILD_PARALLEL_LEVEL" -C "$1/build")
    mkdir -p "$1/build" &&
        (cd "$1/build" && quietly ../source/configure --prefix="$1/server" --enable-cassert \
            --with-lz4 --with-zstd --without-icu --without-readline CFLAGS='-O1 -g1') &&
        "${make[@]}" world-bin && "${make[@]}" install-world-bin
}

# Prints a variable of the makefiles in $server_build.
build_variable() { sed -n -E "s/^$1 :?= //p" "$server_build/src/Makefile.global"; }

# For a suite that needs the chosen version with assertions.
has_source_build() {
    [[ -n ${debian_releases[$major]:-} ]] && return
    echo "this suite runs on PostgreSQL 15 and 18 only"
    return 1
}

# Sets server_build and pg_config for the given major version, which is downloaded and built if need be.
find_source_build() {
    local version=$1 directory=$cache/assert-$1 given=PARALLEL_COPY_BUILD_$1
    [[ -n ${debian_releases[$version]:-} ]] || die "only PostgreSQL 15 and 18 are built with assertions"
    server_build=$(realpath -m "${!given:-$directory/build}")
    if [[ -z ${!given:-} && ! -e $directory/complete ]]; then
        say "building PostgreSQL $version with assertions, which takes some minutes"
        rm -rf "$directory"
        { install_packages "${source_packages[@]}" && download_source "$version" "$directory" &&
            build_source "$directory"; } || die "could not build PostgreSQL $version"
        touch "$directory/complete"
    fi
    pg_config=$(build_variable prefix)/bin/pg_config
    [[ -x $pg_config ]] || die "$server_build is not the build directory of an installed server"
}
