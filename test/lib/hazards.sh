# shellcheck shell=bash
# The hazards suite: takes each protection out of the library in turn, and expects its test to fail.

# shellcheck source=test/lib/hazard_list.sh
source "$repository/test/lib/hazard_list.sh"

# How each test ends when nothing is edited.
declare -A unedited_outcomes

# time_of_change BASE NAME SUITE TEST FILE ...: if the file has changed since BASE, prints when, a tie-breaker and NAME.
time_of_change() {
    local git=(git -C "$repository") file=src/$5 changed
    if [[ -n $("${git[@]}" status --porcelain -- "$file") ]]; then
        changed=$(stat -c %Y "$repository/$file")
    elif [[ -n $1 ]] && "${git[@]}" diff --quiet "$1" -- "$file"; then
        return
    else
        changed=$("${git[@]}" log -1 --format=%ct -- "$file")
    fi
    # Ties fall differently for each commit, so that a time limit does not always cut off the same entries.
    echo "$changed $(short_hash "$("${git[@]}" rev-parse HEAD) $2") $2"
}

# changed_hazards BASE: prints their names, the most recently changed first.
changed_hazards() {
    local base=$1
    if ! git -C "$repository" cat-file -e "$base^{commit}" 2>/dev/null; then
        say "this checkout lacks commit $base, so every file counts as changed"
        base=
    fi
    for_each_hazard time_of_change "$base" | sort -k 1,1nr -k 2,2 | cut -d ' ' -f 3
}

# Makes $edited a copy of the checkout. Only the files that differ get a new time, and so are compiled again.
undo_edits() {
    rsync --recursive --links --perms --checksum --delete --exclude=/.git --filter=':- .gitignore' \
        "$repository/" "$edited/"
}

# outcome_of SUITE TEST LOG: runs the test on the copy. Prints passed, failed, skipped, or broken if it never ran.
outcome_of() {
    local repository=$edited names=("$2") one_pass='' status=0 good bad left_out
    ("suite_$1") >"$3" 2>&1 || status=1
    stop_servers >&2
    read -r good bad left_out < <(count_results "$3")
    if ((status == 0 && good > 0)); then
        echo passed
    elif ((status == 0 && left_out > 0)); then
        echo skipped
    elif ((status != 0 && bad > 0)) && ! grep -q 'unittest\.loader\._FailedTest' "$3"; then
        echo failed
    else
        echo broken
    fi
}

# is_noticed NAME SUITE TEST FILE OLD NEW
is_noticed() {
    local unedited=${unedited_outcomes[$2-$3]} log=$workspace/$1.log outcome
    if [[ $unedited != passed ]]; then
        echo "$3 must pass without the edit, and its outcome is \"$unedited\": see $workspace/$2-$3.log"
        return 1
    fi
    without_protection "${@:4}" >"$edited/src/$4" || return
    outcome=$(outcome_of "$2" "$3" "$log")
    [[ $outcome == failed ]] && return
    echo "$3 must fail with the edit, and its outcome is \"$outcome\": see $log"
    return 1
}

# run_hazard WANTED NAME SUITE TEST FILE OLD NEW
run_hazard() {
    [[ $1 == "$2" ]] || return 0
    shift
    undo_edits || return
    : "${unedited_outcomes[$2-$3]:=$(outcome_of "$2" "$3" "$workspace/$2-$3.log")}"
    if [[ ${unedited_outcomes[$2-$3]} == skipped ]]; then
        skip "$1" "its test cannot run here"
    else
        report "$1" is_noticed "$@"
    fi
}

suite_hazards() {
    local started=$SECONDS limit=${PARALLEL_COPY_HAZARD_SECONDS:-} chosen name status=0
    mapfile -t chosen < <(for_each_hazard hazard_name)
    check_names hazard "${chosen[@]}"
    check_hazard_list && has_source_build && install_packages git rsync || return
    if ((${#names[@]} > 0)); then
        chosen=("${names[@]}")
    elif [[ -n ${PARALLEL_COPY_SINCE:-} ]]; then
        mapfile -t chosen < <(changed_hazards "$PARALLEL_COPY_SINCE")
        ((${#chosen[@]} > 0)) || skip hazards "none of their files has changed since $PARALLEL_COPY_SINCE"
    fi

    use_server "$major-assert"
    # Builds of their own, which no other suite can pick up. What a protection alone used is unused after the edit.
    local workspace=$workspace/hazards werror=OFF quick=yes
    local edited=$workspace/source
    mkdir -p "$edited"
    for name in "${chosen[@]}"; do
        if [[ -n $limit ]] && ((SECONDS - started >= limit)); then
            skip "$name" "it was not reached in $limit s"
        else
            for_each_hazard run_hazard "$name" || status=1
        fi
    done
    remove_extension && return "$status"
}
