#include "command/request.hpp"

#include "command/settings.hpp"
#include "server/machine.hpp"
#include "server/versions.hpp"

#include <charconv>

extern "C" {
#include "commands/defrem.h"
}

namespace parallel_copy {
namespace {

int read_worker_count(ParseState* parse, DefElem* option) {
    if (option->arg == nullptr)
        return Request::automatic;

    std::string_view text = IsA(option->arg, List) ? "" : defGetString(option);
    if (!text.empty() && pg_strcasecmp(text.data(), "auto") == 0)
        return Request::automatic;
    int count = -1;
    auto [end, error] = std::from_chars(text.begin(), text.end(), count);
    if (error != std::errc() || end != text.end() || count < 0 || count > settings::max_workers)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("COPY option \"parallel\" requires \"auto\" or an integer between 0 and %d",
                       settings::max_workers),
                parser_errposition(parse, option->location));
    return count;
}

} // namespace

std::optional<Request> read_request(ParseState* parse, const CopyStmt& statement) {
    if (!statement.is_from)
        return std::nullopt;

    bool forced = versions::parallelism_is_forced();
    Request request;
    request.workers = std::max(settings::default_workers, forced ? 1 : 0);
    request.min_input_size = forced ? 0 : settings::min_input_size;

    ListCell* cell = nullptr;
    foreach (cell, statement.options) {
        auto* option = lfirst_node(DefElem, cell);
        if (std::string_view(option->defname) != "parallel") {
            request.server_options = lappend(request.server_options, option);
            continue;
        }
        if (std::exchange(request.named_by_statement, true))
            errorConflictingDefElem(option, parse);
        request.workers = read_worker_count(parse, option);
    }
    if (!request.named_by_statement && request.workers == 0)
        return std::nullopt;
    return request;
}

int Request::workers_for(std::optional<uint64> input_size) const {
    // A worker takes milliseconds to start, and should repay them.
    constexpr uint64 automatic_bytes_per_worker = uint64{4} * 1024 * 1024;
    constexpr uint64 automatic_workers_for_stream = 4;
    constexpr uint64 most_workers_for_a_core = 4;

    uint64 count = workers;
    if (workers == automatic) {
        count = input_size ? *input_size / automatic_bytes_per_worker + 2 : automatic_workers_for_stream;
        count = std::min<uint64>(count, core_count());
    }
    // Workers that would get no chunk, or could only take turns on a core, cost time and give nothing.
    if (min_input_size > 0)
        count = std::min({count, input_size.value_or(INT64_MAX) / settings::chunk_size + 1,
                          most_workers_for_a_core * core_count()});
    // If the limit is 0, trying one leads to the report that none started.
    int limit = std::max(std::min(max_parallel_workers, max_worker_processes), 1);
    return static_cast<int>(std::min<uint64>(count, limit));
}

} // namespace parallel_copy
