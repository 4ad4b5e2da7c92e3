# shellcheck shell=bash
# The test suites. Each suite_NAME fails if anything does, and finds the names of the chosen tests in $names.

test_settings=('fsync = off' 'wal_level = logical' 'max_prepared_transactions = 4')
one_pass=

# A generous bound on a suite's time, there only to end a hang.
time_limit() { [[ -n ${PARALLEL_COPY_LONG:-} ]] && echo 3600 || echo 900; }

# Fails if a server process crashed, which a test that reconnects could miss.
check_server_log() {
    cp "$server_log" "$workspace/server.log"
    ! grep -E -A 3 'terminated by signal|TRAP:|PANIC:' "$server_log"
}

# report NAME COMMAND...: runs the command as one test.
report() {
    "${@:2}" && echo "$1 ... ok" && return
    echo "$1 ... FAILED"
    return 1
}

# skip NAME REASON: counts as one skipped test.
skip() { echo "$1 ... skipped, as $2"; }

# check_names KIND KNOWN...: ends the suite if $names has any other.
check_names() {
    local name
    for name in "${names[@]}"; do
        [[ " ${*:2} " == *" $name "* ]] || die "no such $1 as \"$name\": choose from ${*:2}"
    done
}

# The server's setting that sends every statement to a worker.
forcing_setting() { ((major >= 16)) && echo debug_parallel_query || echo force_parallel_mode; }

suite_build() { build all; }

# run_unit_tests COMMAND...: with $names as the filter.
run_unit_tests() {
    local filter name
    # Google Test passes if a filter matches nothing. In its list, only the tests are indented.
    for name in "${names[@]}"; do
        [[ $("$@" --gtest_list_tests --gtest_filter="$name") == *$'\n  '* ]] || die "no unit test matches \"$name\""
    done
    filter=$(IFS=: && echo "${names[*]:-*}")
    limited "$(time_limit)" "$@" --gtest_brief=1 --gtest_filter="$filter"
}

suite_unit() { build unit_tests && run_unit_tests "$workspace/build/unit_tests"; }

suite_neon() {
    if [[ $(uname -m) == aarch64 ]]; then
        skip neon "the unit suite runs that kernel natively"
        return
    fi
    local directory=$checkout_cache/neon
    install_packages g++-aarch64-linux-gnu qemu-user googletest &&
        configure "$directory" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
            -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc \
            -DCMAKE_CXX_FLAGS_RELWITHDEBINFO=-O1 -DPARALLEL_COPY_PURE_ONLY=ON \
            -DGOOGLETEST_SOURCE_DIR=/usr/src/googletest &&
        quietly cmake --build "$directory" --target unit_tests &&
        run_unit_tests qemu-aarch64 -L /usr/aarch64-linux-gnu "$directory/unit_tests"
}

suite_tsan() {
    local directory=$checkout_cache/tsan
    install_packages "${test_packages[@]}" &&
        configure "$directory" -DCMAKE_CXX_FLAGS=-fsanitize=thread -DPARALLEL_COPY_PURE_ONLY=ON &&
        quietly cmake --build "$directory" --target ring_tests || return
    # ThreadSanitizer cannot lay out its memory under the address randomization of newer kernels.
    run_unit_tests setarch --addr-no-randomize "$directory/ring_tests"
}

# run_fuzzer DIRECTORY NAME: for a time on the corpus of earlier runs, or repeatably for a number of inputs.
run_fuzzer() {
    local fuzzer=("$1/$2" -verbosity=0 -timeout=30 -artifact_prefix="$1/")
    if [[ -n ${PARALLEL_COPY_FUZZ_RUNS:-} ]]; then
        # Mutations draw on the values that the code compares, addresses among them. With its usual slow growth of
        # the inputs, a short run would try none of more than a few bytes.
        limited "$(time_limit)" setarch --addr-no-randomize "${fuzzer[@]}" -seed="${PARALLEL_COPY_SEED:-1}" \
            -runs="$PARALLEL_COPY_FUZZ_RUNS" -len_control=0
    else
        mkdir -p "$1/corpus/$2" && "${fuzzer[@]}" -max_total_time="${PARALLEL_COPY_FUZZ_SECONDS:-30}" "$1/corpus/$2"
    fi
}

suite_fuzz() {
    local directory=$checkout_cache/fuzz name fuzzers status=0
    mapfile -t fuzzers < <(basename -s .cpp "$repository"/test/fuzz/*_fuzzer.cpp)
    check_names fuzzer "${fuzzers[@]}"
    ((${#names[@]} == 0)) || fuzzers=("${names[@]}")
    install_packages clang libclang-rt-dev "${test_packages[@]}" &&
        configure "$directory" -DPG_CONFIG="$pg_config" -DCMAKE_CXX_COMPILER=clang++ -DPARALLEL_COPY_FUZZ=ON \
            -DCMAKE_CXX_FLAGS_RELWITHDEBINFO='-O1 -g1' &&
        quietly cmake --build "$directory" --target "${fuzzers[@]}" || return
    for name in "${fuzzers[@]}"; do
        report "$name" run_fuzzer "$directory" "$name" || status=1
    done
    return "$status"
}

# install_and_load METHOD
install_and_load() {
    "install_with_$1" && start_server "${test_settings[@]}" || return
    sql -c 'CREATE EXTENSION parallel_copy' -c 'CREATE TABLE numbers (n int)' &&
        seq 1000 | sql -c 'SET parallel_copy.on_fallback = error' -c 'SET parallel_copy.min_input_size = 0' \
            -c 'COPY numbers FROM STDIN WITH (parallel 2)' &&
        [[ $(sql -c 'SELECT sum(n) FROM numbers') == 500500 ]]
}

# make_installcheck [MAKE_ARGUMENT]...: from a copy of the tests, as the server may be unable to read the checkout.
make_installcheck() {
    local work=$scratch/installcheck
    rm -rf "$work" && mkdir "$work" && cp -R "$repository"/{Makefile.pgxs,src,sql,expected} "$work/" &&
        give_to_server_user "$work" || return
    HOME=$work run_as_server_user "$(time_limit)" make -s -C "$work" -f Makefile.pgxs PG_CONFIG="$pg_config" \
        installcheck "$@" && return
    [[ ! -s $work/regression.diffs ]] || head -n 300 "$work/regression.diffs"
    return 1
}

# On a server with initdb's limits.
passes_installcheck() {
    start_server 'fsync = off' 'max_worker_processes = 8' 'max_parallel_workers = 8' &&
        make_installcheck REGRESS='option files_patterns rejects_limits' &&
        [[ $(PGOPTIONS='-c max_parallel_workers=2' make_installcheck 2>&1) == *'need max_worker_processes'* ]]
}

suite_install() {
    local method status=0
    for method in pgxs cmake; do
        report "$method" install_and_load "$method" || status=1
    done
    report installcheck passes_installcheck || status=1
    return "$status"
}

# run_regress PASS PGOPTIONS TEST...: from a copy of the tests, as the server may be unable to read the checkout.
run_regress() {
    local work=$scratch/regress kept=$workspace/regress-$1 options=$2 status=0 pg_regress
    shift 2
    pg_regress=$server_root$("$pg_config" --pkglibdir)/pgxs/src/test/regress/pg_regress
    start_server "${test_settings[@]}" || return
    rm -rf "$work" "$kept"
    mkdir -p "$work/expected" "$work/results"
    cp -R "$repository/sql" "$work/"
    [[ ! -d $repository/expected ]] || cp -R "$repository/expected" "$work/"
    # pg_regress gives up at a test with no expected output, where a new test should just fail and leave its result.
    (cd "$work/expected" && touch "${@/%/.out}")
    give_to_server_user "$work"

    PGOPTIONS=$options HOME=$work run_as_server_user "$(time_limit)" "$pg_regress" --bindir="$bindir" \
        --host="$PGHOST" --port="$PGPORT" --user="$PGUSER" --inputdir="$work" --outputdir="$work" \
        --encoding=UTF8 --no-locale --load-extension=parallel_copy "$@" || status=1
    cp -R "$work/results" "$kept"
    if [[ -s $work/regression.diffs ]]; then
        head -n 300 "$work/regression.diffs"
        echo "the actual output is in $kept"
    fi
    check_server_log && return "$status"
}

suite_regress() {
    local tests setting status=0
    mapfile -t tests < <(basename -s .sql "$repository"/sql/*.sql)
    check_names test "${tests[@]}"
    ((${#names[@]} == 0)) || tests=("${names[@]}")
    setting=$(forcing_setting)
    install_with_cmake || return
    run_regress plain '' "${tests[@]}" || status=1
    [[ -z $one_pass ]] || return "$status"
    echo "again, with $setting = regress"
    run_regress forced "-c $setting=regress" "${tests[@]}" || status=1
    return "$status"
}

# run_differential ENCODING SEED CASES: in a new database.
run_differential() {
    echo "in a database with encoding $1"
    sql -c "CREATE DATABASE \"$1\" TEMPLATE template0 ENCODING '$1'" &&
        sql -d "$1" -c 'CREATE EXTENSION parallel_copy' &&
        PGDATABASE=$1 limited "$(time_limit)" "$workspace/build/differential" --seed "$2" --cases "$3"
}

suite_differential() {
    local seed=${PARALLEL_COPY_SEED:-$major} cases=300 status=0
    [[ -z ${PARALLEL_COPY_LONG:-} ]] || cases=3000
    cases=${PARALLEL_COPY_CASES:-$cases}
    install_python && install_with_cmake && build differential && start_server "${test_settings[@]}" &&
        sql -c 'CREATE EXTENSION parallel_copy' || return
    run_differential UTF8 "$seed" "$cases" || status=1
    run_differential LATIN1 "$seed" "$((cases / 10))" || status=1
    run_differential SQL_ASCII "$seed" "$((cases / 10))" || status=1
    # These cases take longer.
    limited "$(time_limit)" "$python" -B "$repository/test/differential/row_by_row/main.py" --server "$PGHOST" \
        --seed "$seed" --cases "$((cases / 4))" || status=1
    check_server_log && return "$status"
}

# Other extensions and clients, where this server has a package of them. A scenario skips what is missing.
install_companions() {
    local packages=() prefix=${pg_config%/bin/pg_config}
    if [[ -n ${PARALLEL_COPY_LONG:-} ]]; then
        packages+=(libpostgresql-jdbc-java)
        command -v javac >/dev/null || packages+=(default-jdk-headless)
    fi
    if [[ $prefix == /usr/lib/postgresql/* ]]; then
        packages+=("postgresql-$major-pgaudit")
        [[ -z ${PARALLEL_COPY_LONG:-} ]] || packages+=("postgresql-$major-postgis-3"{,-scripts})
    elif [[ $prefix == "$cache"/conda-* && -n ${PARALLEL_COPY_LONG:-} && ! -e $prefix/lib/vector.so ]]; then
        quietly micromamba install --yes --prefix "$prefix" --channel conda-forge "postgresql=$major" pgvector || true
    fi
    install_packages "${packages[@]}" || true
    copy_server
    install_timescaledb
}

suite_scenarios() {
    local tests=("${names[@]}")
    ((${#tests[@]} > 0)) || tests=(discover)
    install_python && install_oracles && install_companions && install_with_cmake && build refusing_hook &&
        cp "$workspace/build/refusing_hook.so" "$server_root$("$pg_config" --pkglibdir)/" &&
        cd "$repository/test/scenarios" || return
    TMPDIR=$scratch PARALLEL_COPY_BINDIR=$bindir limited "$(time_limit)" "$python" -B -m unittest "${tests[@]}" -v
}
