// What a COPY statement and the settings ask of this extension.
#pragma once

#include "server/postgres.hpp"

#include "format/format.hpp"
#include "model/load_plan.hpp"
#include "model/reject.hpp"
#include "pure/sniff/detect.hpp"

extern "C" {
#include "parser/parse_node.h"
}

namespace parallel_copy {

class Feed;
class Hypertable;
class LoadLog;

struct Request {
    static constexpr int automatic = -1;

    int workers = 0;
    bool named_by_statement = false;
    std::size_t min_input_size = 0;
    List* server_options = NIL; // The statement's options, without ours.
    List* format_options = NIL; // Those of ours that not every format has.

    const Format* own_format = nullptr; // The server is then told of no format.
    bool whole_documents = false;
    bool matches_by_position = false;
    ReadingOptions reading; // Those that the server does not have.
    bool detects_dialect = false;
    bool creates_table = false;
    const char* history_table = nullptr;
    bool reloads_changed_files = false;
    bool accepts_no_files = false;
    std::optional<bool> advances_sequences;
    // These follow the statement as it runs. Each is null unless it is asked for.
    Feed* feed = nullptr;
    LoadLog* log = nullptr;
    bool replaces_invalid_bytes = false;
    RejectOptions rejects;
    OnConflict on_conflict = OnConflict::none;
    List* conflict_key = NIL; // Column names.
    List* update_columns = NIL;
    bool skips_unchanged = false;

    const char* assignments = nullptr; // The option "set".
    List* field_names = NIL;
    // The first option that stock COPY could not follow, or null.
    const char* own_option = nullptr;

    // Of the target, once that is open.
    Manager manager = Manager::none;
    Hypertable* hypertable = nullptr; // Null unless the manager is TimescaleDB.

    void note_target(Relation target);
    // For input of this size, if known.
    int workers_for(std::optional<uint64> input_size) const;
    // Null if the statement does not give it.
    DefElem* server_option(std::string_view name) const;
    void add_server_option(const char* name, std::string_view value);
    // The first that we could not follow, should the server accept it, or null.
    DefElem* unknown_server_option() const;
    const Format& format() const;
    Opening opening() const;
    bool leaves_format_open() const {
        return detects_dialect && own_format == nullptr && server_option("format") == nullptr;
    }
    bool input_chooses_columns() const {
        return detects_dialect || reading.header == HeaderUse::by_name || own_format != nullptr ||
               assignments != nullptr || field_names != NIL;
    }
};

// Returns nothing for a statement that is not ours.
std::optional<Request> read_request(ParseState* parse, const CopyStmt& statement);

} // namespace parallel_copy
