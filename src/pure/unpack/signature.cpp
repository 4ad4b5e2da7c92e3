// Several formats begin with ordinary letters. Their magic here goes on to bytes that no text has there.
#include "pure/unpack/signature.hpp"

#include <algorithm>
#include <array>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

using namespace std::string_view_literals;

constexpr Signature unreadable(const char* description, const char* remedy) {
    return {Packing::unreadable, description, remedy};
}

constexpr Signature plain{};
constexpr Signature undecided{Packing::undecided, "the start of a signature"};
constexpr Signature gzip{Packing::gzip, "a gzip file"};
constexpr Signature zstd{Packing::zstd, "a zstd file"};
constexpr Signature lz4{Packing::lz4, "an lz4 file"};
constexpr Signature binary{Packing::binary, "binary data"};
constexpr Signature xls =
    unreadable("an Excel workbook (xls) or another Office document", "Save the sheet as CSV and load that.");
constexpr Signature seven_zip =
    unreadable("a 7z archive", "Extract the file first, or read it through \"7z e -so\".");
constexpr Signature legacy_lz4 =
    unreadable("an lz4 file in the legacy format", "Decompress it first, or read it through \"lz4 -dc\".");
constexpr Signature parquet = unreadable("a Parquet file", "Give format parquet.");
constexpr Signature dump = unreadable("a pg_dump archive", "Restore it with pg_restore.");

// In a magic, "?" stands for any digit.
constexpr std::string_view gzip_magic = "\x1F\x8B\x08";
constexpr std::string_view zstd_magic = "\x28\xB5\x2F\xFD";
constexpr std::string_view lz4_magic = "\x04\x22\x4D\x18";

struct Magic {
    std::string_view bytes;
    Signature signature;
};

constexpr std::array magics = {
    Magic{gzip_magic, gzip},
    Magic{zstd_magic, zstd},
    Magic{lz4_magic, lz4},
    Magic{"\x02\x21\x4C\x18", legacy_lz4},
    Magic{"7z\xBC\xAF\x27\x1C", seven_zip},
    Magic{"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", xls},
    Magic{"PAR1\x15", parquet}, // With the first field's tag, in a page header or the footer.
    Magic{"PGDMP\x01", dump},   // With the major version.
};

// Whether the two are alike as far as both go.
bool agrees(std::string_view start, std::string_view magic) {
    const auto alike = [](char byte, char wanted) {
        return wanted == '?' ? byte >= '0' && byte <= '9' : byte == wanted;
    };
    const std::size_t common = std::min(start.size(), magic.size());
    return std::equal(start.begin(), start.begin() + common, magic.begin(), alike);
}

std::string_view from(std::string_view bytes, std::size_t offset) {
    return bytes.substr(std::min(offset, bytes.size()));
}

std::size_t little_endian(std::string_view bytes) {
    std::size_t value = 0;
    for (std::size_t index = 0; index < bytes.size(); ++index)
        value |= std::size_t{static_cast<unsigned char>(bytes[index])} << 8 * index;
    return value;
}

bool may_start_skippable_frame(std::string_view start) {
    return start.empty() || ((start[0] & 0xF0) == 0x50 && agrees(start.substr(1), "\x2A\x4D\x18"));
}

// zstd and lz4 have the same skippable frames, so the first other frame tells them apart.
Signature recognise_after_skippable_frames(std::string_view start, bool is_all) {
    constexpr std::size_t header_size = 8;
    while (start.size() >= header_size && may_start_skippable_frame(start))
        start = from(from(start, header_size), little_endian(start.substr(magic_size, 4)));
    if (start.starts_with(lz4_magic))
        return lz4;
    return !is_all && (may_start_skippable_frame(start) || agrees(start, lz4_magic)) ? undecided : zstd;
}

// An archive has a control character before any that ends a field or a row. Only the checksum of bzip2 comes
// earlier, and may hold any byte.
Signature tell_from_text(std::string_view start, bool is_all) {
    constexpr std::string_view separators = "\x01\t\n\r";
    constexpr std::size_t tar_header_size = 512;
    constexpr std::size_t checksum_offset = 10;
    constexpr std::size_t checksum_end = 14;
    start = start.substr(0, tar_header_size);
    is_all = is_all || start.size() == tar_header_size;

    if (start.starts_with("BZh") && start.find_first_of(separators) >= checksum_offset) {
        if (start.size() <= checksum_end && !is_all)
            return undecided;
        const std::string_view tail = from(start.substr(0, checksum_end + 1), checksum_offset);
        if (std::any_of(tail.begin(), tail.end(), [](unsigned char byte) { return byte < '\t'; }))
            return binary;
    }
    const auto* control =
        std::find_if(start.begin(), start.end(), [](unsigned char byte) { return byte <= '\r'; });
    if (control != start.end() && separators.find(*control) != std::string_view::npos)
        return plain;
    if (!is_all)
        return undecided;
    return control != start.end() ? binary : plain;
}

struct NamedFormat {
    const char* name;
    Signature signature;
    std::array<std::string_view, 6> extensions;
};

constexpr std::array named_formats = {
    NamedFormat{"gzip", gzip, {".gz", ".gzip", ".tgz", ".bgz", ".bgzf"}},
    NamedFormat{"zstd", zstd, {".zst", ".zstd", ".tzst"}},
    NamedFormat{"lz4", lz4, {".lz4", ".tlz4"}},
    NamedFormat{"lz4", legacy_lz4, {".lz4", ".tlz4"}},
    NamedFormat{"bzip2", binary, {".bz2", ".bzip2", ".bz", ".tbz", ".tbz2", ".tb2"}},
    NamedFormat{"xz", binary, {".xz", ".txz"}},
    NamedFormat{"zip", binary, {".zip", ".zipx", ".xlsx", ".xlsm", ".xlsb", ".ods"}},
    NamedFormat{"7z", seven_zip, {".7z"}},
    NamedFormat{"tar", binary, {".tar"}},
    NamedFormat{"xls", xls, {".xls"}},
    NamedFormat{"Parquet", parquet, {".parquet"}},
    NamedFormat{"pg_dump", dump, {".pgdump"}},
};

bool has_extension(std::string_view name, std::string_view extension) {
    const auto alike = [](char wanted, char letter) {
        return wanted == (letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
    };
    return !extension.empty() && name.size() >= extension.size() &&
           std::equal(extension.rbegin(), extension.rend(), name.rbegin(), alike);
}

bool ends_within_signature(std::string_view content, const Signature& format) {
    const auto is = [&](const Signature& other) {
        return std::string_view(format.description) == other.description;
    };
    if (is(binary))
        return tell_from_text(content, false).packing != Packing::plain;
    if ((is(zstd) || is(lz4)) && content.size() < magic_size && may_start_skippable_frame(content))
        return true;
    return std::any_of(magics.begin(), magics.end(), [&](const Magic& magic) {
        return is(magic.signature) && content.size() < magic.bytes.size() && agrees(content, magic.bytes);
    });
}

} // namespace

const char* format_cut_short(std::string_view file_name, std::string_view content) {
    for (const NamedFormat& format : named_formats) {
        if (std::any_of(format.extensions.begin(), format.extensions.end(),
                        [&](std::string_view extension) { return has_extension(file_name, extension); }) &&
            ends_within_signature(content, format.signature))
            return format.name;
    }
    return nullptr;
}

Signature recognise(std::string_view start, bool is_all) {
    is_all = is_all || start.size() >= signature_limit;
    start = start.substr(0, signature_limit);

    if (start.size() >= magic_size && may_start_skippable_frame(start))
        return recognise_after_skippable_frames(start, is_all);

    bool begins_magic = may_start_skippable_frame(start);
    for (const Magic& magic : magics) {
        if (!agrees(start, magic.bytes))
            continue;
        if (start.size() >= magic.bytes.size())
            return magic.signature;
        begins_magic = true;
    }
    if (begins_magic && !is_all)
        return undecided;
    // UTF-16 is full of control characters.
    const bool is_utf16 = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
    return is_utf16 ? plain : tell_from_text(start, is_all);
}

const char* format_without_nuls(std::string_view start) {
    constexpr std::string_view bzip2_magic = "BZh?1AY&SY";
    if (start.starts_with("\xFD\x37zXZ"))
        return "xz";
    const std::string_view checksum = from(start, bzip2_magic.size()).substr(0, 4);
    const bool has_checksum = std::any_of(checksum.begin(), checksum.end(), [](unsigned char byte) {
        return byte > '~' || (byte < ' ' && byte != '\t' && byte != '\n' && byte != '\r');
    });
    return has_checksum && agrees(start, bzip2_magic) ? "bzip2" : nullptr;
}

bool may_start_member(Packing packing, std::string_view start) {
    if (packing == Packing::gzip)
        return agrees(start, gzip_magic);
    return agrees(start, packing == Packing::zstd ? zstd_magic : lz4_magic) ||
           may_start_skippable_frame(start);
}

ByteOrderMark recognise_mark(std::string_view start, bool is_all) {
    struct Mark {
        std::string_view bytes;
        ByteOrderMark kind;
    };
    // The first of these begins with the mark of UTF-16, so it must be ruled out before that.
    constexpr std::array marks = {
        Mark{"\xFF\xFE\x00\x00"sv, ByteOrderMark::utf32}, Mark{"\x00\x00\xFE\xFF"sv, ByteOrderMark::utf32},
        Mark{"\xFF\xFE", ByteOrderMark::utf16_little},    Mark{"\xFE\xFF", ByteOrderMark::utf16_big},
        Mark{"\xEF\xBB\xBF", ByteOrderMark::utf8},
    };
    for (const Mark& mark : marks) {
        if (start.starts_with(mark.bytes))
            return mark.kind;
        if (!is_all && mark.bytes.starts_with(start))
            return ByteOrderMark::undecided;
    }
    return ByteOrderMark::none;
}

} // namespace parallel_copy
