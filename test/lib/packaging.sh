# shellcheck shell=bash
# The suite "packaging": the ways in which the extension reaches a server, moves with its databases, and leaves.

packaging_parts=(deb pgxn clone new_version upgrade standby dump removal pg_upgrade)

# These builds only show that installing works, so they need not wait for the optimizer.
quick_build() { OPTIMIZE=-O0 MAKEFLAGS=-j$CMAKE_BUILD_PARALLEL_LEVEL DESTDIR=$server_root "$@"; }

# build_package TARGET SUFFIX: sets $package to the file.
build_package() {
    configure_library && rm -f "$workspace/cmake"/*."$2" &&
        quietly cmake --build "$workspace/cmake" --target "$1" &&
        package=$(echo "$workspace/cmake"/*."$2")
}

# run_packaging_tests MODULE: one of test/packaging.
run_packaging_tests() {
    (cd "$repository/test/packaging" &&
        TMPDIR=$scratch PARALLEL_COPY_BINDIR=$bindir PARALLEL_COPY_SERVER_ROOT=$server_root PG_CONFIG=$pg_config \
            PARALLEL_COPY_PACKAGE=${package:-} PYTHONPATH=$repository/test/scenarios \
            limited "$(time_limit)" "$python" -B -m unittest "$1" -v)
}

install_with_deb() { remove_extension && dpkg-deb --extract "$package" "$server_root"; }

# The client asks for root if it cannot write to the original server, though DESTDIR sends the files to the copy.
install_with_pgxn() {
    remove_extension && quick_build quietly pgxn install --pg_config "$pg_config" --sudo env "$package"
}

install_with_clone() {
    remove_extension && quietly git clone "file://$repository" "$scratch/clone" &&
        quick_build quietly make -C "$scratch/clone" -f Makefile.pgxs PG_CONFIG="$pg_config" install &&
        rm -rf "$scratch/clone"
}

packaging_deb() {
    if [[ $("$pg_config" --pkglibdir) != "/usr/lib/postgresql/$major/lib" ]]; then
        skip deb "this server is not Debian's"
        return
    fi
    install_packages dpkg-dev file && build_package deb deb && run_packaging_tests test_packages.Debian &&
        install_with_deb && run_packaging_tests test_prerm &&
        report deb install_and_load deb
}

packaging_pgxn() {
    install_packages pgxnclient && build_package pgxn zip && run_packaging_tests test_packages.Pgxn &&
        report pgxn install_and_load pgxn
}

packaging_clone() {
    if [[ ! -e $repository/.git ]]; then
        skip clone "this is no git checkout"
        return
    fi
    install_packages git && report clone install_and_load clone
}

packaging_new_version() { remove_extension && quick_build run_packaging_tests test_new_version; }

# The last release is built from its own commit, so that what it leaves in a database is not our guess.
packaging_upgrade() {
    local released
    released=$(<"$repository/test/last_release")
    if ! git -C "$repository" cat-file -e "$released^{commit}" 2>/dev/null; then
        skip upgrade "this checkout lacks commit $released"
        return
    fi
    local tree=$workspace/released-$released
    if [[ ! -e $tree/complete ]]; then
        mkdir -p "$tree/source" && git -C "$repository" archive "$released" | tar -x -C "$tree/source" &&
            quick_build quietly make -C "$tree/source" -f Makefile.pgxs PG_CONFIG="$pg_config" \
                DESTDIR="$tree/files" install && touch "$tree/complete" || return
    fi
    install_with_cmake && PARALLEL_COPY_RELEASED_FILES=$tree/files run_packaging_tests test_upgrade
}

packaging_standby() { install_with_cmake && run_packaging_tests test_standby; }

packaging_dump() { install_with_cmake && run_packaging_tests test_dump; }

packaging_removal() { install_with_cmake && run_packaging_tests test_removal; }

packaging_pg_upgrade() {
    use_server 16 && install_with_cmake || return
    export PARALLEL_COPY_OLD_BINDIR=$bindir
    use_server 18 && install_with_cmake && run_packaging_tests test_pg_upgrade
}

suite_packaging() {
    local part status=0 parts=("${names[@]}")
    ((${#parts[@]} > 0)) || parts=("${packaging_parts[@]}")
    check_names part "${packaging_parts[@]}"
    install_python || return
    for part in "${parts[@]}"; do
        # A subshell, as a part may change servers.
        ("packaging_$part") || status=1
    done
    return "$status"
}
