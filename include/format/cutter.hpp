// What a format gives the leader: the input, cut into chunks in its order.
#pragma once

#include "exchange/chunk_queue.hpp"
#include "model/load_plan.hpp"
#include "source/input.hpp"

namespace parallel_copy {

class OriginalBytes;

struct ChunkLimits {
    // The least room that a read into the ring gets.
    static constexpr std::size_t min_read_size = std::size_t{64} * 1024;

    std::size_t read_size() const { return std::max(bytes, min_read_size); }
    std::size_t min_ring_size() const { return 4 * read_size(); }

    std::size_t bytes;
    uint32 rows;
};

struct CutterContext {
    const Statement& statement;
    TupleDesc columns;
    Input& input;
    ChunkQueue& chunks;
    ChunkLimits limits;
    OriginalBytes* originals; // Null unless rejected rows are kept.
};

class Cutter {
public:
    enum class Step : uint8 { chunk_ready, ring_full, input_idle, input_ended };

    // Never waits. With "hand_over", rows that do not fill a chunk make one if the input is idle.
    virtual Step next(Chunk& chunk, bool hand_over) = 0;
    virtual bool holds_rows() const = 0;
    virtual void release(const Chunk& chunk) = 0;

    // How far it has come, if it does not read the input as a stream.
    struct Reach {
        std::size_t file;
        uint64 bytes;
    };
    virtual std::optional<Reach> reach() const { return std::nullopt; }

    // Takes a reader's Message::evidence. If the input cannot be read as planned, it has a fault from then
    // on, and this returns the line from which rows no longer matter.
    virtual std::optional<uint64> weigh(std::span<const char> /*evidence*/) { return std::nullopt; }

    // After input_ended, when all chunks are done. A fault is raised only when the rows before it are known
    // to be good.
    virtual std::optional<uint64> fault_line() const = 0;
    virtual void raise_fault() const = 0;
    // Gives any notices about the input as a whole.
    virtual void report() const = 0;
    // What all the values have shown, if they were verified.
    virtual const Findings* findings() const { return nullptr; }

protected:
    ~Cutter() = default;
};

} // namespace parallel_copy
