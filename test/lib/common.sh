# shellcheck shell=bash
# Where things go, and how missing packages arrive. Every script sources this first.

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

# As root the servers run as another user, who must be able to read the cache. Root's home is usually closed.
if [[ -n ${PARALLEL_COPY_CACHE:-} ]]; then
    cache=$(realpath -m "$PARALLEL_COPY_CACHE")
elif ((EUID == 0)); then
    cache=/var/cache/parallel_copy
else
    cache=${XDG_CACHE_HOME:-$HOME/.cache}/parallel_copy
fi
umask 022

# The caller's own connection settings must never lead a test to a real server.
for variable in $(compgen -e PG); do
    [[ $variable == PG_CONFIG ]] || unset "$variable"
done

export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
# Lets the builds for different servers share their objects of the pure layer.
export CCACHE_NOHASHDIR=1

say() { printf '== %s\n' "$*" >&2; }

die() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

short_hash() { sha256sum <<<"$1" | cut -c 1-8; }

checkout_cache=$cache/checkout-$(short_hash "$repository")
# Lets the full build and the one that is installed share their objects.
export CCACHE_BASEDIR=$checkout_cache
mkdir -p "$checkout_cache"

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) && return
    printf '%s\n' "$output" >&2
    return 1
}

# limited SECONDS COMMAND...: in the foreground, so that Ctrl-C still reaches the command.
limited() { timeout --foreground --kill-after=10 "$@"; }

# Keeps other runs out of this checkout's builds until the script ends.
lock_checkout_cache() {
    exec 9>"$checkout_cache/lock"
    flock --nonblock 9 && return
    say "waiting for another run in $checkout_cache (set PARALLEL_COPY_CACHE to run beside it)"
    flock 9
}

# Installs those of the named Debian packages that are missing, or fails and says which they are.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        say "no apt here, so assuming the equivalents of: $*"
        return
    fi

    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300)
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    say "installing ${missing[*]}"
    if ((EUID != 0)); then
        apt=(sudo "${apt[@]}")
    fi
    if command -v "${apt[0]}" >/dev/null; then
        # One unreachable source fails the update, though the others may have all that is needed.
        quietly "${apt[@]}" update || true
        quietly "${apt[@]}" install -y --no-install-recommends "${missing[@]}" && return
    fi
    say "missing packages; as root, run: apt-get install ${missing[*]}"
    return 1
}

# The interpreter for all that connects to a server. Debian's psycopg belongs to Debian's Python, which need not be the
# first on the PATH.
python=python3
! command -v apt-get >/dev/null || python=/usr/bin/python3

install_python() { "$python" -c 'import psycopg' 2>/dev/null || install_packages python3 python3-psycopg; }

# A Python that has pyarrow and DuckDB, which Debian does not. They write and read the tests' Parquet and JSON.
export PARALLEL_COPY_ORACLES=${PARALLEL_COPY_ORACLES:-$cache/oracles/bin/python}
install_oracles() {
    "$PARALLEL_COPY_ORACLES" -c 'import duckdb, pyarrow' 2>/dev/null && return
    command -v micromamba >/dev/null ||
        die "install micromamba, or set PARALLEL_COPY_ORACLES to a Python that has pyarrow and duckdb"
    say "installing pyarrow and DuckDB from conda-forge"
    quietly micromamba create --yes --prefix "$cache/oracles" --channel conda-forge python=3.12 pyarrow python-duckdb
}
