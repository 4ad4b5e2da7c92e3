// The table that records which files a target has had. It is read and written with the caller's rights, by
// ordinary statements.
#pragma once

#include "model/file_tally.hpp"

extern "C" {
#include "datatype/timestamp.h"
}

namespace parallel_copy {

// A record that the user made may lack any of these. What it lacks is not compared.
struct FileVersion {
    std::optional<int64> size;
    std::optional<TimestampTz> modified_at;
    std::optional<int32> modified_ns; // Beyond the microsecond.

    static FileVersion of(uint64 size, int64 nanoseconds_since_1970);
    bool describes(const FileVersion& file) const;
};

struct FileRecord {
    const char* file; // As HistoryTable::key_for() gives it.
    FileVersion version;
    RowCounts counts = {};
};

class HistoryTable {
public:
    // Creates the table if it is absent, and makes sure that the caller can insert into it. Then waits for
    // the transactions of other loads that record files for this target, and makes later ones wait for ours.
    // "target_id" is invalid if the target is yet to be created.
    HistoryTable(const char* name, const RangeVar* target, Oid target_id);

    // Text that stands for no other path.
    static const char* key_for(std::string_view real_path);

    // The target's records of these files, sorted by the bytes of their keys.
    std::span<const FileRecord> find(std::span<const char* const> files) const;
    void remove(std::span<const char* const> files) const;
    void add(std::span<const FileRecord> records) const;

    const char* name() const { return name_; }

private:
    void create() const;
    void check(Oid table) const;
    void take_turn(Oid table) const;
    void run_on_records(const char* command, std::span<const char* const> files) const;
    uint64 insert(const char* prefix, std::span<const FileRecord> records) const;

    const char* name_ = nullptr; // Qualified and quoted.
    const char* target_;
    TimestampTz loaded_at_ = 0;
};

} // namespace parallel_copy
