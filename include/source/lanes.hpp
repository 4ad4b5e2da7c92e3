// Carries the files of a pattern from the workers that decompress them to the leader, which cuts them in
// order.
//
// Each worker has a lane, and one file in it at a time. The leader can always decompress a file itself, from
// any place on. It does so after any error in the worker, and so words every error, and whenever it cannot
// wait.
#pragma once

#include "exchange/chunk_queue.hpp"
#include "source/file_source.hpp"

namespace parallel_copy {

// A file's first bytes fill the ring. Until the leader comes, the next ones may go to a temporary file. The
// rest passes through the ring again. Positions count all of them.
struct Lane {
    static constexpr std::size_t capacity = std::size_t{1024} * 1024;
    static constexpr uint64 no_file = UINT64_MAX;
    enum class State : uint8 { flowing, ended, failed };

    // The place in the ring, counting up for ever, of the first byte from "position" on that goes there.
    uint64 ring_position(uint64 position) const {
        return position <= capacity ? position : position - std::min<uint64>(spilled, position - capacity);
    }

    std::atomic<uint64> file = no_file; // Set when all else is ready.
    FileStamp stamp;
    std::atomic<State> state = State::flowing;
    std::atomic<uint64> written = 0;
    std::atomic<uint64> spilled = 0; // It grows before "written" does.
    std::atomic<uint64> stored_bytes_read = 0;
    std::atomic<uint64> awaited_chunk = 0; // Where the worker sleeps.
    alignas(64) std::atomic<uint64> read = 0;
    alignas(64) std::array<char, capacity> ring;
};

// Files are known by their number among the matches.
class Lanes {
public:
    // The leader could not cut what more would deliver.
    static constexpr std::size_t max_count = 16;

    Lanes(SharedLayout& layout, std::size_t count, ChunkQueue& chunks, SharedFileSet* files)
        : board_(layout.take_one<Board>()), lanes_(layout.take<Lane>(count)), chunks_(chunks), files_(files) {
    }

    std::size_t count() const { return lanes_.size(); }

    // For the leader. Before workers are launched, for the files from "first" on.
    void open(uint64 first);
    // Workers then take every file, and not only when they have nothing else to do.
    void spare_leader() { board_->spares_leader = true; }
    // Returns false if the file is left to the leader.
    bool reach(uint64 file);
    // The files before "file" are no longer wanted.
    void pass_to(uint64 file);
    void close() { pass_to(Lane::no_file); }

private:
    friend class LaneReader;
    friend class LaneWriter;

    struct Board {
        std::atomic<uint64> first_wanted = Lane::no_file;
        std::atomic<uint64> first_free = Lane::no_file; // That nobody has taken.
        std::atomic<bool> spares_leader = false;
    };

    Board* board_;
    std::span<Lane> lanes_;
    ChunkQueue& chunks_;
    SharedFileSet* files_;
};

// A decompressed file, as the leader reads it.
class LaneReader final : public ByteStream {
public:
    // "own" gives the same bytes.
    LaneReader(Lanes& lanes, uint64 file, const FileStamp& stamp, ByteStream& own)
        : lanes_(&lanes), file_(file), stamp_(stamp), own_(own) {}

    bool is_exhausted() const override { return exhausted_; }
    bool was_abandoned() const override { return false; }
    // The worker may itself be waiting for the leader, so the next read is the leader's own work.
    void wait() const override { is_urgent_ = true; }

    uint64 stored_bytes_read() const { return stored_bytes_read_; }
    // Goes on without the worker.
    void leave_lane();

private:
    std::size_t fetch(char* bytes, std::size_t size) override;
    std::size_t take_from_lane(char* bytes, std::size_t size);
    std::size_t copy_from(Lane& lane, std::span<char> bytes);
    std::size_t take_own(char* bytes, std::size_t size);

    Lanes* lanes_;
    uint64 file_;
    FileStamp stamp_;
    ByteStream& own_;
    SharedFile spill_;
    uint64 fetched_ = 0;
    uint64 stored_bytes_read_ = 0;
    bool exhausted_ = false;
    mutable bool is_urgent_ = false;
};

} // namespace parallel_copy
