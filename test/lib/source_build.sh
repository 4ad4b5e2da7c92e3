# shellcheck shell=bash
# Builds a server with assertions, and TimescaleDB, from Debian's source packages, in the cache.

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

# download_source PACKAGE RELEASE DIRECTORY: unpacks into DIRECTORY/source. Apt gets lists and sources of its own.
download_source() {
    local package=$1 release=$2 state=$3/apt archive
    archive=$(debian_archive)
    [[ -n $archive ]] || die "the source of $package comes from Debian's archive, which is not among apt's sources"
    mkdir -p "$state"/{lists/partial,cache,none} "$3/source"
    echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
        "$archive $release main" >"$state/sources.list"
    cat >"$state/apt.conf" <<END
Dir::Etc::SourceList "$state/sources.list";
Dir::Etc::SourceParts "$state/none";
Dir::State::Lists "$state/lists";
Dir::Cache "$state/cache";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
END
    quietly apt-get -c "$state/apt.conf" update &&
        (cd "$state" && quietly apt-get -c apt.conf source --download-only --only-source "$package") &&
        tar -xf "$state"/*.orig.tar.[bx]z* -C "$3/source" --strip-components=1 --no-same-owner &&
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
        { install_packages "${source_packages[@]}" &&
            download_source "postgresql-$version" "${debian_releases[$version]}" "$directory" &&
            build_source "$directory"; } || die "could not build PostgreSQL $version"
        touch "$directory/complete"
    fi
    pg_config=$(build_variable prefix)/bin/pg_config
    [[ -x $pg_config ]] || die "$server_build is not the build directory of an installed server"
}

# Installs Debian 13's TimescaleDB into the private copy of the server, if that is Debian's too and has none.
install_timescaledb() {
    local directory
    directory=$cache/timescaledb-$(short_hash "$pg_config $("$pg_config" --version)")
    [[ $pg_config == /usr/lib/postgresql/1[5-7]/* ]] || return 0
    [[ ! -e $server_root$("$pg_config" --sharedir)/extension/timescaledb.control ]] || return 0
    if [[ ! -e $directory/complete ]]; then
        say "building TimescaleDB"
        rm -rf "$directory"
        install_packages debian-archive-keyring xz-utils && download_source timescaledb trixie "$directory" &&
            quietly cmake -S "$directory/source" -B "$directory/build" -DCMAKE_BUILD_TYPE=Release \
                -DPG_CONFIG="$pg_config" -DAPACHE_ONLY=ON -DUSE_TELEMETRY=OFF -DUSE_OPENSSL=OFF \
                -DREGRESS_CHECKS=OFF -DTAP_CHECKS=OFF -DWARNINGS_AS_ERRORS=OFF &&
            quietly cmake --build "$directory/build" && touch "$directory/complete" || return
    fi
    DESTDIR=$server_root quietly cmake --install "$directory/build"
}
