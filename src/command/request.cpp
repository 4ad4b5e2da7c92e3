#include "command/request.hpp"

#include "command/options.hpp"
#include "command/pg_parquet.hpp"
#include "model/managers.hpp"
#include "model/settings.hpp"
#include "plan/hypertable.hpp"
#include "server/copy_options.hpp"
#include "server/machine.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "commands/defrem.h"
#include "mb/pg_wchar.h"
#include "nodes/makefuncs.h"
}

namespace parallel_copy {

std::optional<Request> read_request(ParseState* parse, const CopyStmt& statement) {
    if (!statement.is_from)
        return std::nullopt;

    bool forced = versions::parallelism_is_forced();
    Request request;
    request.workers = std::max(settings->default_workers, forced ? 1 : 0);
    request.min_input_size = forced ? 0 : settings->min_input_size;
    request.named_by_statement = names_own_option(statement.options);
    if (request.named_by_statement) {
        request.workers = Request::automatic;
        read_options(parse, statement.options, request);
    } else if (request.workers == 0 || pg_parquet::may_claim_file(statement)) {
        return std::nullopt;
    } else {
        request.server_options = statement.options;
    }
    if (!request.named_by_statement && request.unknown_server_option() != nullptr)
        return std::nullopt;
    return request;
}

void Request::note_target(Relation target) {
    manager = manager_of(RelationGetRelid(target));
    hypertable = manager == Manager::timescaledb ? make<Hypertable>(target) : nullptr;
}

DefElem* Request::unknown_server_option() const {
    return first_unknown_option(server_options);
}

DefElem* Request::server_option(std::string_view name) const {
    return option_named(server_options, name);
}

// Copies of the request keep their list.
void Request::add_server_option(const char* name, std::string_view value) {
    auto* argument = reinterpret_cast<Node*>(makeString(pnstrdup(value.data(), value.size())));
    server_options = lappend(list_copy(server_options), makeDefElem(pstrdup(name), argument, -1));
}

const Format& Request::format() const {
    if (own_format != nullptr)
        return *own_format;
    DefElem* name = server_option("format");
    return format_named(name != nullptr ? defGetString(name) : "text");
}

Opening Request::opening() const {
    DefElem* encoding = server_option("encoding");
    return {named_by_statement, format().traits.has_text_rows,
            encoding != nullptr ? pg_char_to_encoding(defGetString(encoding)) : -1, pg_get_client_encoding(),
            format().id == FormatId::parquet || leaves_format_open()};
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
        count = std::min({count, input_size.value_or(INT64_MAX) / settings->chunk_size + 1,
                          most_workers_for_a_core * core_count()});
    // If the limit is 0, trying one leads to the report that none started.
    int limit = std::max(std::min(max_parallel_workers, max_worker_processes), 1);
    return static_cast<int>(std::min<uint64>(count, limit));
}

} // namespace parallel_copy
