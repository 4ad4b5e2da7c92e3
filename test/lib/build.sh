# shellcheck shell=bash
# Gets a server, makes a private copy of it, and builds the extension into that copy.

# The server's headers include those of Kerberos, ICU and OpenSSL.
build_packages=(g++ make cmake ccache libboost-dev libkrb5-dev libicu-dev libssl-dev libisal-dev libzstd-dev liblz4-dev
    libsimdjson-dev libsnappy-dev libbrotli-dev libarchive-dev)
test_packages=(libgtest-dev libgmock-dev libbenchmark-dev libpq-dev zlib1g-dev python3)
server_programs=(postgres pg_config initdb pg_ctl psql pg_basebackup pg_dump pg_dumpall pg_restore pg_controldata
    pg_waldump pg_recvlogical pg_checksums pg_amcheck pgbench pg_bulkload pg_upgrade pg_resetwal vacuumdb)
werror=OFF
quick=

# shellcheck source=test/lib/source_build.sh
source "$repository/test/lib/source_build.sh"

# Sets pg_config to that of the given major version, which is installed if need be.
find_server() {
    local version=$1 prefix=$cache/conda-$1
    [[ $version =~ ^1[5-8]$ ]] || die "no such version as \"$version\": choose 15, 16, 17 or 18"

    pg_config=/usr/lib/postgresql/15/bin/pg_config
    if [[ $version == 15 && ! -e $prefix/complete ]] &&
        install_packages postgresql-15 postgresql-server-dev-15 && [[ -x $pg_config ]]; then
        return
    fi

    pg_config=$prefix/bin/pg_config
    [[ -e $prefix/complete ]] && return
    command -v micromamba >/dev/null ||
        die "PostgreSQL $version comes from conda-forge: install micromamba, or set PG_CONFIG to a server you have"
    say "installing PostgreSQL $version from conda-forge"
    rm -rf "$prefix"
    quietly micromamba create --yes --prefix "$prefix" --channel conda-forge "postgresql=$version" ||
        die "could not install PostgreSQL $version"
    touch "$prefix/complete"
}

# Succeeds if the copy uses its own directory of the kind that this option of pg_config prints.
is_relocated() { [[ $(realpath -m "$("$bindir/pg_config" "$1")") == "$(realpath "$server_root")"/* ]]; }

# Conda writes a server's paths into its programs at install time, which defeats the server's own search. It leaves
# spare bytes after each path, so the copy's programs can be given longer ones in the same way.
rewrite_path() {
    root=$server_root path=$1 perl -0777 -pi -e '
        my $spare = length $ENV{root};
        s/(?<=\0)\Q$ENV{path}\E\0{$spare}(?=\0)/$ENV{root}$ENV{path}/g' "$bindir/postgres" "$bindir/pg_config"
}

# A server finds its lib and share directories relative to its own program, so a copy of all three under another
# root works alone, and installing into it leaves the original untouched.
copy_server() {
    local original name directory identity
    original=$("$pg_config" --bindir)
    [[ -x $original/postgres ]] || die "$pg_config has no server in $original"
    # An upgrade, or another extension installed in the original, makes the copy stale.
    identity="${server_programs[*]} $(stat -c %Y "$original/postgres" "$("$pg_config" --sharedir)/extension")"
    [[ $(cat "$server_root/identity" 2>/dev/null) == "$identity" ]] && return

    rm -rf "$server_root"
    mkdir -p "$bindir"
    for name in "${server_programs[@]}"; do
        [[ ! -e $original/$name ]] || cp "$original/$name" "$bindir/"
    done
    for name in pkglibdir sharedir; do
        directory=$("$pg_config" "--$name")
        mkdir -p "$server_root$directory"
        cp -R "$directory/." "$server_root$directory/"
        is_relocated "--$name" || rewrite_path "$directory"
        is_relocated "--$name" || die "a copy of the server in $original does not use its own $name"
    done
    echo "$identity" >"$server_root/identity"
}

# use_server VERSION, VERSION-assert, or "default" for the one that PG_CONFIG names, else 15. All that follows works
# on it.
use_server() {
    install_packages "${build_packages[@]}" || exit 1
    if [[ $1 == default && -n ${PG_CONFIG:-} ]]; then
        pg_config=$(command -v "$PG_CONFIG") || die "PG_CONFIG names $PG_CONFIG, which is not a program"
        pg_config=$(realpath --no-symlinks "$pg_config")
    elif [[ $1 == *-assert ]]; then
        find_source_build "${1%-assert}"
    else
        find_server "${1/default/15}"
    fi
    major=$("$pg_config" --version | sed -E 's/^PostgreSQL ([0-9]+).*/\1/')
    workspace=$checkout_cache/$major-$(short_hash "$pg_config")
    server_root=$workspace/server
    bindir=$server_root$("$pg_config" --bindir)
    copy_server
}

# configure DIRECTORY [CMAKE_OPTION]...
configure() {
    local directory=$1
    shift
    quietly cmake -S "$repository" -B "$directory" -DPARALLEL_COPY_WERROR="$werror" "$@"
}

# Builds one target of the full build, which has the tests.
build() {
    install_packages "${test_packages[@]}" &&
        configure "$workspace/build" -DPG_CONFIG="$pg_config" &&
        quietly cmake --build "$workspace/build" --target "$1"
}

remove_extension() { find "$server_root" -name 'parallel_copy[._-]*' ! -type d -delete; }

# Hiding the test libraries proves that they are not needed.
configure_library() {
    configure "$workspace/cmake" -DPG_CONFIG="$pg_config" -DBUILD_TESTING=OFF \
        -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON -DCMAKE_DISABLE_FIND_PACKAGE_benchmark=ON \
        -U CMAKE_PROJECT_INCLUDE ${quick:+"-DCMAKE_PROJECT_INCLUDE=$repository/test/lib/quick_build.cmake"}
}

# The two ways a user installs from source.
install_with_cmake() {
    configure_library &&
        quietly cmake --build "$workspace/cmake" &&
        remove_extension &&
        DESTDIR=$server_root quietly cmake --install "$workspace/cmake"
}

# The suites run on CMake's build, so this one need not wait for the optimizer.
install_with_pgxs() {
    mkdir -p "$workspace/pgxs" &&
        remove_extension &&
        quietly make -C "$workspace/pgxs" -f "$repository/Makefile.pgxs" -j "$CMAKE_BUILD_PARALLEL_LEVEL" \
            PG_CONFIG="$pg_config" OPTIMIZE=-O0 WERROR="${werror/OFF/}" DESTDIR="$server_root" install
}
