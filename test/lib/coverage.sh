# shellcheck shell=bash
# The coverage suite: runs the main suites on an instrumented build, and lists the lines that none reached.

suite_coverage() {
    local suite status=0 report=$workspace/coverage.txt
    install_packages gcovr || return
    workspace=$workspace/coverage
    mkdir -p "$workspace"
    find "$workspace" -name '*.gcda' -delete
    export CXXFLAGS=--coverage CMAKE_BUILD_TYPE=Coverage

    # The server's processes write their counts beside the objects.
    install_with_cmake && give_to_server_user "$workspace/cmake" || return
    for suite in unit regress differential scenarios; do
        ("suite_$suite") || status=1
    done
    stop_servers

    gcovr --root "$repository" --filter "$repository/(src|include)/" --gcov-ignore-parse-errors \
        -j "$CMAKE_BUILD_PARALLEL_LEVEL" --output "$report" "$workspace" || return
    grep TOTAL "$report"
    echo "the lines that were not reached are listed in $report"
    return "$status"
}
