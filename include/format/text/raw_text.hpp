// Turns the bytes of one row, as its file had them, into text.
#pragma once

#include "model/input_plan.hpp"

namespace parallel_copy {

class Transcoder;

struct FileEncoding {
    // The server's names, and UTF16LE and UTF16BE. Raises an error for any other.
    static FileEncoding named(const char* name);
    const char* name() const;

    bool operator==(const FileEncoding&) const = default;

    int encoding = -1;
    bool is_utf16 = false;
    bool is_big_endian = false;
};

class RawDecoder {
public:
    explicit RawDecoder(bool replaces_invalid_bytes);

    // Invalid bytes are marked, or replaced. The result is "raw" itself, or in the current memory context.
    std::string_view decode(std::string_view raw, const FileEncoding& encoding);

private:
    Transcoder* transcoder_;
};

// For a column of type text. It has \xNN for each marked byte.
std::string_view show_marked_bytes(std::string_view text);
// Whether "mended" still has one of those that the text is shown with.
bool keeps_marked_byte(std::string_view text, std::string_view mended);

} // namespace parallel_copy
