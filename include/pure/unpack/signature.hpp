// Tells what an input is by its first bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace parallel_copy {

enum class Packing : std::uint8_t {
    undecided, // More bytes are needed.
    plain,
    gzip,
    zstd,
    lz4,
    binary,     // No text begins so. It may be an archive or another compression, which libarchive knows.
    unreadable, // A workbook, or some other format.
};

struct Signature {
    Packing packing = Packing::plain;
    // For all but plain. With its article, as in "a gzip file".
    const char* description = nullptr;
    // For unreadable, a sentence.
    const char* remedy = nullptr;
};

// This many bytes always decide.
inline constexpr std::size_t signature_limit = 4096;

// Never undecided if "is_all" says that no more bytes will come, or once the bytes can begin no signature:
// a client that sends one short row and pauses must not be kept waiting.
Signature recognise(std::string_view start, bool is_all);

// The format that a file's name announces, as in "gzip", if all of its content is less than a signature of
// that format. Otherwise null. Such content would pass for plain.
const char* format_cut_short(std::string_view file_name, std::string_view content);

// "xz" or "bzip2" if this is what remains of such data when all that follows a NUL on a line is dropped, as
// psql does. Otherwise null.
const char* format_without_nuls(std::string_view start);

inline constexpr std::size_t magic_size = 4;

// Whether a member or frame of gzip, zstd or lz4 may start with these bytes, of which magic_size decide.
bool may_start_member(Packing packing, std::string_view start);

enum class ByteOrderMark : std::uint8_t { undecided, none, utf8, utf16_little, utf16_big, utf32 };

ByteOrderMark recognise_mark(std::string_view start, bool is_all);

constexpr std::size_t size_of(ByteOrderMark mark) {
    switch (mark) {
    case ByteOrderMark::utf8:
        return 3;
    case ByteOrderMark::utf16_little:
    case ByteOrderMark::utf16_big:
        return 2;
    case ByteOrderMark::utf32:
        return 4;
    default:
        return 0;
    }
}

} // namespace parallel_copy
