// Turns the input into valid text, and finds its rows.
#pragma once

#include "format/framer.hpp"
#include "format/text/transcoder.hpp"
#include "pure/scan/row_splitter.hpp"

namespace parallel_copy {

class TextFramer final : public Framer {
public:
    explicit TextFramer(const CutterContext& context);

    void begin_file() override;
    std::size_t read(char* bytes, std::size_t size) override { return text_.read(bytes, size); }
    bool at_end() const override { return text_.at_end(); }
    bool at_invalid_bytes() const override { return text_.at_invalid_bytes(); }
    void raise_invalid_bytes() const override { text_.raise_invalid_bytes(); }

    Cut cut(const char* bytes, std::size_t size, bool at_eof, uint32 max_rows) override {
        return splitter_.cut(bytes, size, at_eof, max_rows);
    }
    void raise_bad_framing(CutStatus status) const override;
    uint64 completed_line() const override { return splitter_.completed_line(); }
    uint64 fault_line() const override;
    AfterMarker after_marker() const override;
    uint64 max_row_size() const override { return MaxAllocSize - 1; }

    void describe(Chunk& chunk, uint64 unsent) const override;
    void report() const override;

private:
    static_assert(ChunkLimits::min_read_size >= Transcoder::min_read_size);

    const InputPlan& plan_;
    Input& input_;
    OriginalBytes* originals_;
    Transcoder text_;
    RowSplitter splitter_;
};

} // namespace parallel_copy
