// Holds chunks back until enough rows have followed them. So it can drop the last rows of each file, or have
// the verifier judge them before they are loaded.
#pragma once

#include "format/cutter.hpp"
#include "format/text/verifier.hpp"
#include "pure/sniff/footer.hpp"

namespace parallel_copy {

class FooterCutter final : public Cutter {
public:
    FooterCutter(const CutterContext& context, Cutter& chunker);

    Step next(Chunk& chunk, bool hand_over) override;
    bool holds_rows() const override { return chunker_.holds_rows(); }
    void release(const Chunk& chunk) override;
    std::optional<uint64> weigh(std::span<const char> evidence) override;
    std::optional<uint64> fault_line() const override;
    void raise_fault() const override;
    void report() const override;
    const Findings* findings() const override { return &verifier_.findings(); }

private:
    struct Held {
        Chunk chunk;
        std::size_t filled_rows; // It has at least so many that are not blank.
        Array<char> copy;        // If it has left the ring.
    };

    std::string_view text_of(const Held& held) const;
    void hold(const Chunk& chunk);
    void keep_first_rows(const Held& held);
    bool move_out_of_ring();
    Chunk hand_out();
    sniff::RowPlace find_last_rows(const Held& held, std::size_t& wanted) const;
    void end_file();
    bool verifier_has_fault() const { return has_objected_ || !chunker_.fault_line(); }

    const InputPlan& plan_;
    ChunkQueue& chunks_;
    Cutter& chunker_;
    Verifier verifier_;
    std::size_t last_rows_;
    MemoryContext memory_ = CurrentMemoryContext;

    // Those before first_held_ may go, and those before first_ready_ have gone.
    Array<Held> queue_;
    std::size_t first_ready_ = 0;
    std::size_t first_held_ = 0;
    std::size_t filled_rows_held_ = 0;
    std::size_t bytes_copied_ = 0;
    uint64 chunks_out_ = 0;
    std::optional<Excerpt> first_rows_; // Of the current file.
    bool first_rows_are_complete_ = false;
    bool has_ended_ = false;
    bool has_objected_ = false;
};

} // namespace parallel_copy
