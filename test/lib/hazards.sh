# shellcheck shell=bash
# The hazards suite: takes each protection out of the library in turn, and expects its test to fail.

# Prints FILE with OLD replaced by NEW. Fails unless OLD occurs exactly once.
without_protection() {
    local source
    source=$(<"$repository/src/$1")
    if [[ $source != *"$2"* || $source == *"$2"*"$2"* ]]; then
        echo "src/$1 does not have exactly one: $2" >&2
        return 1
    fi
    printf '%s\n' "${source/"$2"/"$3"}"
}

# is_noticed NAME SUITE TEST FILE OLD NEW
is_noticed() {
    local replacement=$workspace/$1.cpp log=$workspace/hazard-$1.log names=("$3")
    local library_options=(-DCMAKE_PROJECT_INCLUDE="$repository/test/hazards/replace_source.cmake"
        -Dreplaced="$repository/src/$4" -Dreplacement="$replacement")
    without_protection "${@:4}" >"$replacement" && install_with_cmake || return
    ("suite_$2") >"$log" 2>&1 && return 1
    stop_servers
    # The suite must have got as far as its test.
    [[ $(count_results "$log") != *" 0" ]] && ! grep -q 'unittest\.loader\._FailedTest' "$log"
}

suite_hazards() {
    local status=0
    has_source_build || return
    use_server "$major-assert"
    protection() {
        [[ ${#names[@]} -gt 0 && " ${names[*]} " != *" $1 "* ]] || report "$1" is_noticed "$@" || status=1
    }
    # shellcheck source=test/hazards/protections.sh
    source "$repository/test/hazards/protections.sh"
    install_with_cmake && return "$status"
}
