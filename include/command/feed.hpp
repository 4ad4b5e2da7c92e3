// "load_history" and "if_no_files": chooses the files that a statement loads, and records them.
#pragma once

#include "command/history_table.hpp"
#include "command/request.hpp"
#include "source/input.hpp"

namespace parallel_copy {

class Feed {
public:
    // Null if the request has neither option. Refuses a client or a program.
    static Feed* for_statement(const CopyStmt& statement, const Request& request);
    explicit Feed(const CopyStmt& statement) : statement_(statement) {}

    // Returns null if there is nothing to load. "target" is invalid if it is yet to be created.
    Input* choose_input(Oid target, int column_count, const Request& request);
    // Call after the load.
    void record(const Input& input, const FileTally& tally) const;

    bool has_nothing() const { return has_chosen_ && files_.empty(); }
    std::size_t skipped_files() const { return skipped_; }

private:
    void leave_out_recorded(bool reloads_changed);

    const CopyStmt& statement_;
    HistoryTable* history_ = nullptr;
    bool has_chosen_ = false;
    std::span<const ListedFile> files_;
    Array<FileRecord> records_; // One for each, if there is a history.
    std::size_t skipped_ = 0;
};

// The statement's input, through the request's feed if it has one.
Input* make_input(const CopyStmt& statement, Oid target, int column_count, const Request& request);

} // namespace parallel_copy
