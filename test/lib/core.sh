# shellcheck shell=bash
# The core suite: PostgreSQL's own tests, with every COPY FROM sent to the extension.

# run_core_tests NAME PROGRAM SCHEDULE: the tests in src/test/NAME, against their own expected files.
run_core_tests() {
    local built=$server_build/src/test/$1 output=$scratch/core-$1 sources status=0
    sources=$(build_variable abs_top_srcdir)/src/test/$1
    rm -rf "$output"
    mkdir "$output"
    give_to_server_user "$output"
    HOME=$output run_as_server_user 3600 "$built/$2" --bindir="$bindir" --host="$PGHOST" --port="$PGPORT" \
        --user="$PGUSER" --inputdir="$sources" --outputdir="$output" --dlpath="$server_build/src/test/regress" \
        --schedule="$sources/$3" --max-connections=8 || status=1
    # pg_isolation_regress has a folder of its own for this.
    find "$output" -name regression.diffs -exec cp {} "$workspace/core-$1.diffs" \; -exec head -n 300 {} \;
    return "$status"
}

# Counts the loads in the server's log by how they ended.
report_loads() {
    awk '/^client backend DEBUG:  parallel_copy timing:/ { completed++ }
         tolower($0) ~ /^client backend statement:  copy [^(].* from / { failed++ }
         sub(/^client backend DEBUG:  COPY into .* cannot use workers: /, "") {
             gsub(/"[^"]*"/, "\"...\"")
             reasons[$0]++
             serial++
         }
         END {
             printf "COPY FROM: %d completed in workers, %d raised an error, %d fell back\n", completed, failed, serial
             fflush()
             for (reason in reasons)
                 printf "%6d  %s\n", reasons[reason], reason | "sort -rn"
             close("sort -rn")
             exit !completed
         }' "$server_log"
}

# restored_checksum DATABASE PGOPTIONS [OPTION]...: restores the dump, and sums up the contents in any order.
restored_checksum() {
    sql -c "CREATE DATABASE $1 TEMPLATE template0" &&
        PGOPTIONS=$2 quietly limited 1800 "$bindir/pg_restore" -d "$1" "${@:3}" "$scratch/regression.dump" &&
        quietly limited 1800 "$bindir/pg_dump" --data-only -f "$workspace/$1.sql" "$1" &&
        grep -av '^\\\(un\)\?restrict ' "$workspace/$1.sql" | LC_ALL=C sort | sha256sum
}

# The regression tests leave a database with nearly every kind of table, type and index.
check_restore() {
    local stock ours jobs serial status=0
    serial="-c $(forcing_setting)=off"
    quietly limited 1800 "$bindir/pg_dump" -Fc -f "$scratch/regression.dump" regression &&
        stock=$(restored_checksum restored "$serial") || return
    for jobs in 1 3; do
        ours=$(restored_checksum "restored_$jobs" \
            "$serial -c parallel_copy.default_workers=2 -c parallel_copy.min_input_size=0" -j "$jobs")
        report "pg_restore -j $jobs" test "$ours" == "$stock" || status=1
    done
    return "$status"
}

suite_core() {
    local parts=" ${names[*]:-regress isolation restore} " status=0
    check_names part regress isolation restore
    has_source_build || return
    use_server "$major-assert"
    rm -f "$workspace"/core-*.diffs
    quietly make -C "$server_build/src/test/regress" all &&
        quietly make -C "$server_build/src/test/isolation" all &&
        install_with_cmake &&
        start_server 'fsync = off' 'max_prepared_transactions = 4' "shared_preload_libraries = 'parallel_copy'" \
            "$(forcing_setting) = regress" 'log_min_messages = debug1' "log_line_prefix = '%b '" \
            'autovacuum = on' || return

    [[ $parts != *" regress "* && $parts != *" restore "* ]] ||
        run_core_tests regress pg_regress parallel_schedule || status=1
    [[ $parts != *" isolation "* ]] || run_core_tests isolation pg_isolation_regress isolation_schedule || status=1
    report_loads || status=1
    [[ $parts != *" restore "* ]] || check_restore || status=1
    check_server_log && return "$status"
}
