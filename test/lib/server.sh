# shellcheck shell=bash
# Throwaway servers. Each listens only on a socket in its own private directory, and ends with the script.

# A server will not run as root.
as_server_user=()
if ((EUID == 0)); then
    as_server_user=(setpriv --reuid "$(id -u nobody)" --regid "$(id -g nobody)" --clear-groups)
fi

give_to_server_user() { ((EUID != 0)) || chown -R nobody: "$@"; }

# Runs a command from a directory that the server's user can enter, and without the cache's lock.
run_as_server_user() { (cd "$scratch" && limited "$1" "${as_server_user[@]}" "${@:2}" 9>&-); }

# cluster start DIRECTORY [SETTING]..., or cluster stop DIRECTORY
cluster() { PARALLEL_COPY_BINDIR=$bindir "$python" -B "$repository/test/lib/cluster.py" "$@"; }

# Stops every server under the scratch directory, also those that a failed scenario left running.
stop_servers() {
    local pid_file
    while read -r pid_file; do
        cluster stop "${pid_file%/data/*}" || true
    done < <(find "$scratch" -path '*/data/postmaster.pid')
}

# Makes the directory $scratch, which the server can read and write.
make_scratch() {
    scratch=$(mktemp -d -t parallel_copy.XXXXXX)
    trap 'stop_servers; rm -rf "$scratch"' EXIT
    trap 'exit 130' INT
    trap 'exit 143' TERM HUP
    give_to_server_user "$scratch"
}

# start_server [SETTING]...: replaces any running server by a new one, and points the PG* variables at it.
start_server() {
    local home=$scratch/server
    stop_servers
    rm -rf "$home"
    mkdir -p "$home/files"
    give_to_server_user "$home"
    export server_log=$home/log
    export PGHOST=$home PGPORT=5432 PGUSER=postgres PGDATABASE=postgres PARALLEL_COPY_TEST_DIR=$home/files

    run_as_server_user 10 test -x "$bindir/postgres" ||
        die "the server's user cannot reach $bindir: set PARALLEL_COPY_CACHE to a directory that all can read"
    # Autovacuum would take locks, snapshots and transaction ids at moments that no test chooses.
    install_python &&
        cluster start "$home" 'max_worker_processes = 40' 'max_parallel_workers = 32' 'autovacuum = off' "$@"
}

# Takes psql's arguments, and prints bare values.
sql() { PGOPTIONS='-c client_min_messages=warning' limited 600 "$bindir/psql" -XAtq -v ON_ERROR_STOP=1 "$@"; }
