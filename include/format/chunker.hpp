// Reads the input into the ring and cuts it into chunks of whole rows.
#pragma once

#include "exchange/shared_file.hpp"
#include "format/text/transcoder.hpp"
#include "pure/ring/ring_space.hpp"
#include "pure/scan/binary_splitter.hpp"
#include "pure/scan/row_splitter.hpp"
#include "source/input.hpp"

namespace parallel_copy {

class Chunker {
public:
    enum class Step : uint8 { chunk_ready, ring_full, input_idle, input_ended };

    struct Limits {
        std::size_t chunk_bytes;
        uint32 chunk_rows;
    };

    // The ring must hold at least this much.
    static std::size_t min_ring_size(std::size_t chunk_bytes) { return 4 * read_size(chunk_bytes); }

    // "originals" may be null.
    Chunker(Input& input, Exchange& exchange, Limits limits, OriginalBytes* originals);

    // Never waits. With "hand_over", rows that do not fill a chunk make one if the input is idle.
    Step next(Chunk& chunk, bool hand_over);
    bool holds_rows() const { return rows_ > 0; }
    void release(const Chunk& chunk) { space_.release(chunk.ring_position); }

    uint64 replacements() const { return text_input_.replacements(); }

    // After input_ended. A fault is raised only when the rows before it are known to be good.
    bool has_fault() const { return fault_ != Fault::none; }
    uint64 fault_line() const;
    [[noreturn]] void raise_fault() const;

private:
    enum class Phase : uint8 { before_file, header, rows, after_marker, file_ended, ended };
    enum class Fault : uint8 { none, framing, encoding, client, row_too_long, data_after_marker };

    static std::size_t read_size(std::size_t chunk_bytes) {
        return std::max(chunk_bytes, Transcoder::min_read_size);
    }

    bool binary() const { return plan_.dialect.format == Format::binary; }
    Source& source() const { return input_.file().source(); }
    ByteStream& content() const { return input_.file().content(); }
    bool input_at_end() const { return binary() ? content().at_end() : text_input_.at_end(); }
    char* start() const { return exchange_.ring + space_.offset(); }
    uint64 completed_line() const {
        return binary() ? line_before_file(input_.file_number()) + binary_.completed_line()
                        : text_.completed_line();
    }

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
    OriginalBytes* originals_;
    Transcoder text_input_;
    Exchange& exchange_;
    const LoadPlan& plan_;
    Limits limits_;
    RingSpace space_;
    RowSplitter text_;
    BinarySplitter binary_;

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
};

} // namespace parallel_copy
