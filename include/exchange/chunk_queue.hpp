// The chunks on their way from the leader to the workers, and the order among them.
#pragma once

#include "exchange/locks.hpp"
#include "exchange/shared_file.hpp"
#include "exchange/shared_layout.hpp"
#include "pure/json/layout.hpp"
#include "pure/scan/syntax.hpp"

namespace parallel_copy {

// Whole rows, valid in the database's encoding or sure to convert to it.
struct Chunk {
    uint64 number = 0;
    uint64 line_before = 0; // The line number of the row before the chunk.
    uint64 offset = 0;      // In the ring.
    uint64 text_offset = 0; // In the text of all the input, unless that is binary.
    uint64 size = 0;
    uint64 ring_position = 0;        // Releases its bytes.
    uint64 tail_offset = UINT64_MAX; // Where the last rows of its file begin, if a footer is looked for.
    json::Bookmark json_start;
    uint64 row_group = 0; // Where a Parquet file describes the rows. They take no room in the ring.
    uint64 line_before_group = 0;
    uint32 rows = 0;
    int encoding = 0;            // Of its file.
    Oid conversion = InvalidOid; // If the chunk is still in that encoding. A ByteTable can stand for it.
    LineEnd line_end = LineEnd::unknown;
    bool starts_file = false;
    bool has_first_row = false; // Of its file, after any header.
    bool is_header = false;
    bool has_stray_quotes = false;
    bool ends_in_quotes = false;
    bool in_file = false; // The ring had no room for it. Usually it is one large row.
};

class ChunkQueue {
public:
    static constexpr int no_owner = -1;

    ChunkQueue(SharedLayout& layout, std::size_t slots, std::size_t ring_bytes, SharedFileSet* files);

    std::size_t capacity() const { return slots_.size(); }
    uint64 published() const { return counters_->published; }
    const Chunk& chunk(uint64 number) const { return slot(number).chunk; }
    int owner(uint64 number) const { return slot(number).owner; }

    // It is followed by input_padding more bytes.
    std::span<char> ring() const { return ring_; }
    // For a chunk that is in a file. Taking it removes the file.
    SharedFile create_large_row(uint64 number) const {
        return SharedFile::create(files_, FileKind::large_row, number);
    }
    void take_large_row(const Chunk& chunk, Array<char>& bytes) const;

    // For the leader. The chunk that last had the slot must be finished.
    void publish(const Chunk& chunk);
    void close();
    void reopen();

    // Waits for a chunk. Returns null when there will be no more.
    const Chunk* claim(int worker) { return claim(worker, take_number()); }
    // The same in steps, for a worker that has other work until its chunk is published or known not to come.
    uint64 unclaimed() const { return published() - std::min<uint64>(counters_->claimed, published()); }
    uint64 take_number() { return counters_->claimed.fetch_add(1); }
    bool is_due(uint64 number) const {
        return number < published() || counters_->closed || is_abandoned(number);
    }
    const Chunk* claim(int worker, uint64 number);

    // After a bad row, later chunks no longer matter, but an earlier one may hold an earlier bad row.
    void abandon_after(uint64 number);
    bool is_abandoned(uint64 number) const { return number > counters_->last_wanted; }
    bool has_failed() const { return counters_->last_wanted != UINT64_MAX; }

    // Chunks take turns in the order of the input. Returns false if the chunk was abandoned.
    bool await_turn(uint64 number);
    void pass_turn(uint64 number);

    // Whoever makes the condition true calls wake() afterwards. Returns false if the chunk was abandoned.
    template <class Condition>
    bool await(uint64 number, Stage wait, Condition condition) {
        slot(number).changed.wait_until(wait, [&] { return condition() || is_abandoned(number); });
        return !is_abandoned(number);
    }
    void wake(uint64 number) { slot(number).changed.wake_all(); }

private:
    struct alignas(64) Slot {
        Chunk chunk;
        std::atomic<int> owner = no_owner;
        Signal changed;
    };

    struct Counters {
        alignas(64) std::atomic<uint64> published = 0;
        alignas(64) std::atomic<uint64> claimed = 0;
        alignas(64) std::atomic<uint64> turn = 0;
        alignas(64) std::atomic<uint64> last_wanted = UINT64_MAX;
        std::atomic<bool> closed = false;
    };

    Slot& slot(uint64 number) const { return slots_[number % slots_.size()]; }
    void wake_everyone();

    Counters* counters_;
    std::span<Slot> slots_;
    std::span<char> ring_;
    SharedFileSet* files_;
};

} // namespace parallel_copy
