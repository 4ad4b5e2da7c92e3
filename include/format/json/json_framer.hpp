// Turns JSON input into valid text, and finds its rows.
#pragma once

#include "format/framer.hpp"
#include "format/text/transcoder.hpp"
#include "pure/json/splitter.hpp"

namespace parallel_copy {

// By the start of the file, which stays unread.
json::Layout choose_layout(InputFile& file, const InputPlan& plan);

class JsonFramer final : public Framer {
public:
    explicit JsonFramer(const CutterContext& context);

    void begin_file() override;
    std::size_t read(char* bytes, std::size_t size) override;
    bool at_end() const override { return text_.at_end(); }
    bool at_bad_bytes() const override { return text_.at_invalid_bytes(); }
    void raise_bad_bytes() const override { text_.raise_invalid_bytes(); }

    Cut cut(char* bytes, std::size_t size, bool at_eof, uint32 max_rows) override {
        return splitter_.cut(bytes, size, at_eof, max_rows);
    }
    void raise_bad_framing(CutStatus status) const override;
    uint64 completed_line() const override { return splitter_.bookmark().last_row; }
    uint64 fault_line() const override { return splitter_.current_row(); }
    AfterMarker after_marker() const override { return AfterMarker::file_ends; }

    uint64 max_row_size() const override { return MaxAllocSize - 1; }
    void describe(Chunk& chunk, uint64 unsent) override;
    void note(std::span<const char> evidence) override;
    void report() const override;

private:
    static_assert(ChunkLimits::min_read_size >= Transcoder::min_read_size + Token::capacity);

    const InputPlan& plan_;
    Input& input_;
    OriginalBytes* originals_;
    Transcoder text_;
    json::Splitter splitter_;
    json::Bookmark chunk_start_;
    Token held_; // Read, and not passed on while it may be psql's end marker.
    bool is_at_line_start_ = true;

    Array<const char*> dropped_keys_;
    Array<bool> met_operands_; // Empty until there is a record.
    uint64 replaced_escapes_ = 0;
    MemoryContext memory_ = CurrentMemoryContext;
};

} // namespace parallel_copy
