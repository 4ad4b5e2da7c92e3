// parallel_copy.log_min_duration: a summary of the statement in the server's log. It has no row's data.
#pragma once

#include "model/file_tally.hpp"
#include "run/load_record.hpp"
#include "source/input.hpp"

namespace parallel_copy {

class Feed;

class LoadLog {
public:
    // Null if the setting is off. "feed" may be null.
    static LoadLog* for_statement(const CopyStmt& statement, const Feed* feed);
    LoadLog(const CopyStmt& statement, const Feed* feed);

    // Logs the work if it takes long enough, also if it fails. It leaves no rows if it is to be passed on.
    void follow(Action work, const std::optional<uint64>& rows);

    // The load tells these as it goes. The first two arguments must last for the statement.
    void note_input(Relation target, const Input& input, const FileTally& tally);
    void note_obstacle(const Obstacle& obstacle);
    void note_end(const LoadRecord& record);

private:
    void write(const char* outcome) const;
    void describe_input(StringInfo text) const;

    const CopyStmt& statement_;
    const Feed* feed_;
    MemoryContext memory_ = CurrentMemoryContext;
    uint64 least_duration_; // In nanoseconds.
    ProcessTimes start_ = times_so_far();

    const char* table_;
    const Input* input_ = nullptr;
    std::optional<uint64> bytes_;
    const FileTally* tally_ = nullptr;
    const char* obstacle_ = nullptr;
    const char* limit_ = nullptr; // Null until the end.
    std::size_t worker_count_ = 0;
    ProcessTimes workers_;
};

} // namespace parallel_copy
