// Reads the input into the ring and cuts it into chunks of whole rows.
#pragma once

#include "format/framer.hpp"
#include "pure/ring/ring_space.hpp"

namespace parallel_copy {

class Chunker final : public Cutter {
public:
    Chunker(const CutterContext& context, Framer& framer);

    Step next(Chunk& chunk, bool hand_over) override;
    bool holds_rows() const override { return rows_ > 0; }
    void release(const Chunk& chunk) override { space_.release(chunk.ring_position); }
    std::optional<uint64> weigh(std::span<const char> evidence) override;
    std::optional<uint64> fault_line() const override;
    void raise_fault() const override;
    void report() const override { framer_.report(); }

private:
    enum class Phase : uint8 { before_file, header, rows, after_marker, file_ended, ended };
    enum class Fault : uint8 { none, framing, bad_bytes, client, row_too_long, data_after_marker };

    ByteStream& content() const { return input_.file().content(); }
    char* start() const { return chunks_.ring().data() + space_.offset(); }

    void begin_file();
    void scan();
    void note_status(CutStatus status);
    bool make_room();
    bool fill();
    void move_row_to_file(std::size_t size);
    bool cut_chunk(Chunk& chunk);
    void drop(std::size_t size);
    bool discard_after_marker();
    void stop(Fault fault);

    Input& input_;
    Framer& framer_;
    OriginalBytes* originals_;
    ChunkQueue& chunks_;
    Header header_;
    ChunkLimits limits_;
    RingSpace space_;

    Phase phase_ = Phase::before_file;
    Fault fault_ = Fault::none;
    CutStatus framing_ = CutStatus::more;
    uint64 chunk_number_ = 0;
    uint64 line_before_ = 0;

    // The bytes at start() that are in no chunk yet: whole rows, a begun row, and what is not scanned.
    uint32 rows_ = 0;
    std::size_t rows_end_ = 0;
    std::size_t scanned_ = 0;
    std::size_t filled_ = 0;
    bool starved_ = true;       // The splitter cannot go on without more input.
    bool chunk_is_due_ = false; // The rows must not be joined with later ones.
    bool chunk_is_header_ = false;
    bool chunk_starts_file_ = false;
    bool chunk_has_first_row_ = false;
    bool drop_marker_ = false;
    SharedFile large_row_;
    uint64 moved_ = 0; // To that file, as they were read.
};

} // namespace parallel_copy
