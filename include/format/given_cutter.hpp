// Makes a chunk of each row that is loaded again. So it keeps its line, and cannot run into its neighbours.
#pragma once

#include "format/cutter.hpp"
#include "model/given_rows.hpp"

namespace parallel_copy {

class GivenCutter final : public Cutter {
public:
    explicit GivenCutter(const CutterContext& context)
        : plan_(context.statement.input), chunks_(context.chunks), given_(*context.input.given_rows()) {}

    Step next(Chunk& chunk, bool hand_over) override;
    bool holds_rows() const override { return false; }
    void release(const Chunk& /*chunk*/) override { ring_is_taken_ = false; }
    std::optional<uint64> fault_line() const override { return std::nullopt; }
    void raise_fault() const override {}
    void report() const override {}

private:
    // These leave the row in bytes_, or raise an error unless the text is just one. They return the number of
    // its lines.
    uint64 frame(std::string_view text);
    uint64 frame_lines(std::string_view text);
    void store(Chunk& chunk);

    const InputPlan& plan_;
    ChunkQueue& chunks_;
    GivenRows& given_;
    Array<char> bytes_;
    Array<char> scanned_;
    uint64 chunk_number_ = 0;
    uint64 last_line_ = 0;
    bool ring_is_taken_ = false;
};

[[noreturn]] void raise_no_row();

} // namespace parallel_copy
