// One file, program, client or member of an archive, up to where its rows begin.
#pragma once

#include "pure/scan/syntax.hpp"
#include "source/filters.hpp"
#include "source/lanes.hpp"

namespace parallel_copy {

// How a statement wants each file to be opened.
struct Opening {
    bool recognises = false; // Compression, archives and byte-order marks.
    bool has_text_rows = true;
    int given_encoding = -1;
    int client_encoding = -1;
    bool accepts_parquet = false;
};

class InputFile {
public:
    // The file has a memory context of its own, which close() deletes. Without a name it is the client.
    static InputFile* open(const char* name, bool is_program, Opening opening);
    template <class AnySource, class... Arguments>
    static InputFile* open_as(Opening opening, Arguments&&... arguments) {
        MemoryContext outer = MemoryContextSwitchTo(make_context("parallel_copy file"));
        auto* file = make<InputFile>(*make<AnySource>(std::forward<Arguments>(arguments)...), opening);
        MemoryContextSwitchTo(outer);
        return file;
    }
    const Opening& opening() const { return opening_; }
    MemoryContext memory() const { return memory_; }

    // For a regular file that a worker decompresses. Call it before recognise().
    void use_lane(Lanes& lanes, uint64 number) {
        lanes_ = &lanes;
        number_in_lanes_ = number;
    }
    void leave_lane();

    // Whether the first byte, or the end, has come. Never waits.
    bool has_begun() { return source_.bytes_read() > 0 || source_.fetch_ahead(1) || source_.is_exhausted(); }
    // Waits for the first bytes and looks at them, unless that is done. All below needs it.
    void recognise();

    Source& source() { return source_; }
    // Decompressed, and past any byte-order mark.
    ByteStream& content() { return *content_; }
    int encoding() const { return encoding_; }
    // Null unless the content is made from UTF-16.
    const Utf16Reader* utf16() const { return utf16_; }
    // A member counts as compressed, as its archive may be.
    bool is_compressed() const { return is_compressed_; }
    bool is_parquet() const { return is_parquet_; }
    // Its content is then for a FileWalk.
    bool is_archive() const { return container_ != Container::none; }
    Container container() const { return container_; }
    // As stored, by any process.
    uint64 bytes_read() const {
        return std::max(source_.bytes_read(), lane_ != nullptr ? lane_->stored_bytes_read() : 0);
    }
    // Whether stock COPY would read the same from the source.
    bool is_plain() const { return !is_compressed_ && !has_mark_; }

    // Skips physical lines until this many are skipped, or none is left.
    void skip_lines(uint64 total);
    void skip_comments(const Dialect& dialect, bool and_blank_lines);
    uint64 lines_skipped() const { return lines_skipped_; }

    // Damage to compressed data first shows as a bad row. This looks a little further for the real cause.
    void check_for_damage();
    // Reads compressed data to its end, where the checksum is.
    void finish();
    void close();

    InputFile(Source& source, Opening opening) : opening_(opening), source_(source) {}

private:
    bool accept_parquet(const Signature& signature);
    void unpack();
    void decompress_with(ByteStream& unpacker);
    void take_mark(int given_encoding);
    void skip_line();

    MemoryContext memory_ = CurrentMemoryContext;
    Opening opening_;
    bool is_recognised_ = false;
    Source& source_;
    ByteStream* content_ = &source_;
    Lanes* lanes_ = nullptr;
    uint64 number_in_lanes_ = 0;
    LaneReader* lane_ = nullptr;
    Container container_ = Container::none;
    Utf16Reader* utf16_ = nullptr;
    int encoding_ = -1;
    bool is_compressed_ = source_.is_member();
    bool is_parquet_ = false;
    bool has_mark_ = false;
    uint64 lines_skipped_ = 0;
};

} // namespace parallel_copy
