// What the processes that load rows tell the leader.
#pragma once

#include "server/memory.hpp"

namespace parallel_copy {

enum class Message : uint32 {
    ready, // From a worker that only decodes, and has closed the table.
    // About a chunk, whose messages end with chunk_done.
    notice,       // A packed report.
    skipped_row,  // SkippedRow, and the start of the value.
    stored_rows,  // StoredRows, any number.
    rejected_row, // A packed Reject, and the text of its row.
    leader_row,   // LeaderRow, and a heap tuple.
    parcel,       // ParcelLabel.
    foreign_key,  // The uint32 number of a key set, and a serialized key.
    value_ranges, // A ValueRange for each watched column.
    evidence,     // From the format's reader to its cutter.
    cell,         // The Point of a cell that gets rows. Without one, only TimescaleDB can place some row.
    failure,      // Failure, and a packed report.
    rows_done,    // ChunkDone, for part of a chunk.
    chunk_done,   // ChunkDone.
    // After the last chunk.
    drained, // All index keys are in temporary files.
    suspect, // Suspect.
    finished,
};

struct SkippedRow {
    uint64 line;
    AttrNumber attribute;
    bool is_null;
};

// Rows with consecutive line numbers and consecutive places on one page.
struct StoredRows {
    uint64 first_line;
    uint32 leaf;
    BlockNumber block;
    OffsetNumber first_offset;
    uint16 count;
};

// How a loaded row compares with the one that has its key in the statement's snapshot.
enum class Likeness : uint8 {
    unknown,   // No such row was found, or none was looked for.
    overlaps,  // An update takes some values from each.
    replaces,  // The loaded row is the new version.
    unchanged, // It needs no update.
    identical, // Nor do its other columns differ, so no tuple is sent.
};

// A row for the leader to store. That of a foreign leaf is in the target's layout, and has only been routed.
// Any other is ready for its leaf.
struct LeaderRow {
    uint64 line;
    uint32 size;
    uint32 leaf;
    ItemPointerData existing{};
    Likeness likeness = Likeness::unknown;
};

struct ParcelLabel {
    uint64 chunk;
    uint32 worker;
    uint32 size;
};

struct Failure {
    uint64 line;
    bool out_of_sequence_values; // The report gives only the context: the leader has the error.
    bool is_leaders;
};

// Of the rows that met another under on_conflict update.
struct UpdateCounts {
    uint64 updated = 0; // They count as stored too.
    uint64 unchanged = 0;
};

struct ChunkDone {
    uint64 read;
    uint64 stored;
    uint64 excluded; // By the WHERE clause.
    UpdateCounts updates = {};
};

// A row whose entry in a unique index may conflict with another.
struct Suspect {
    uint64 line;
    uint32 index;
    ItemPointerData row;
    bool is_fatal = false; // It has no entry, and the load cannot succeed.
};

class Outbox {
public:
    // The payload is "head" followed by "tail".
    virtual void send(Message kind, std::span<const char> head = {}, std::span<const char> tail = {}) = 0;

protected:
    ~Outbox() = default;
};

class ParcelTaker {
public:
    virtual void take(const ParcelLabel& label) = 0;

protected:
    ~ParcelTaker() = default;
};

// Empties a buffer for messages. One that a large row has stretched gives its memory back.
void recycle(Array<char>& buffer);

std::span<const char> pack_report(const ErrorData& report);
ErrorData* unpack_report(std::span<const char> bytes);

} // namespace parallel_copy
