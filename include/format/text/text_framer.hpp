// Turns the input into valid text, and finds its rows.
#pragma once

#include "format/framer.hpp"
#include "format/text/transcoder.hpp"
#include "pure/scan/row_splitter.hpp"
#include "pure/scan/sieve.hpp"

namespace parallel_copy {

class TextFramer final : public Framer {
public:
    explicit TextFramer(const CutterContext& context);

    void begin_file() override;
    std::size_t read(char* bytes, std::size_t size) override;
    bool at_end() const override;
    bool at_bad_bytes() const override { return text_.at_invalid_bytes() || sieve_.is_malformed(); }
    void raise_bad_bytes() const override;

    Cut cut(char* bytes, std::size_t size, bool at_eof, uint32 max_rows) override;
    void raise_bad_framing(CutStatus status) const override;
    uint64 completed_line() const override { return splitter_.completed_line(); }
    uint64 fault_line() const override;
    AfterMarker after_marker() const override;
    uint64 max_row_size() const override { return MaxAllocSize - 1; }
    void append_to(SharedFile& file, std::span<const char> bytes) override;

    void describe(Chunk& chunk, uint64 unsent) override;
    void report() const override;

private:
    static_assert(ChunkLimits::min_read_size >= Transcoder::min_read_size + Token::capacity);

    const InputPlan& plan_;
    Input& input_;
    OriginalBytes* originals_;
    bool may_leave_conversion_;
    Transcoder text_;
    RowSplitter splitter_;

    Sieve sieve_;
    Token held_; // Read, and not passed on until it is known what follows.
    // These count the text of all the input.
    uint64 passed_on_ = 0;
    uint64 scanned_ = 0;
    uint64 past_last_stray_ = 0; // Of those that are scanned.
    Array<uint64> strays_;       // From next_stray_ on they are not scanned.
    std::size_t next_stray_ = 0;
};

} // namespace parallel_copy
