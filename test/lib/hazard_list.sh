# shellcheck shell=bash
# Reads test/hazards/protections.sh, and checks it against the sources without building anything.

# for_each_hazard COMMAND...: calls it with NAME SUITE TEST FILE OLD NEW of each entry. Fails if any call does.
for_each_hazard() {
    local visitor=("$@") any_failed=0
    protection() { "${visitor[@]}" "$@" || any_failed=1; }
    # shellcheck source=test/hazards/protections.sh
    source "$repository/test/hazards/protections.sh" && return "$any_failed"
}

hazard_name() { echo "$1"; }

# without_protection FILE OLD NEW: prints the edited source. Fails unless OLD occurs exactly once.
without_protection() {
    local source
    if [[ ! -f $repository/src/$1 ]]; then
        echo "there is no src/$1" >&2
        return 1
    fi
    source=$(<"$repository/src/$1")
    if [[ $source != *"$2"* || $source == *"$2"*"$2"* ]]; then
        echo "src/$1 does not have exactly one: $2" >&2
        return 1
    fi
    printf '%s\n' "${source/"$2"/"$3"}"
}

# has_test SUITE TEST
has_test() {
    local module class method
    case $1 in
    regress) [[ -f $repository/sql/$2.sql ]] ;;
    scenarios)
        IFS=. read -r module class method <<<"$2"
        module=$repository/test/scenarios/$module.py
        [[ -f $module ]] && grep -q "^class ${class:+$class(}" "$module" &&
            grep -q "^    def ${method:+$method(}" "$module"
        ;;
    *) false ;;
    esac
}

# check_hazard NAME SUITE TEST FILE OLD NEW
check_hazard() {
    local fault
    if (($# != 6)); then
        fault="it has $# words, not 6"
    elif ! has_test "$2" "$3"; then
        fault="$2 has no test $3"
    elif fault=$(without_protection "${@:4}" 2>&1 >/dev/null); then
        return
    fi
    echo "hazard $1: $fault" >&2
    return 1
}

check_hazard_list() {
    local repeated
    repeated=$(for_each_hazard hazard_name | sort | uniq -d)
    [[ -z $repeated ]] || echo "more than one hazard is called: $repeated" >&2
    for_each_hazard check_hazard && [[ -z $repeated ]]
}
