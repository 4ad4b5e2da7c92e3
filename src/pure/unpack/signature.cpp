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

constexpr const char* save_as_csv = "Save the sheet as CSV and load that.";

constexpr Signature plain{};
constexpr Signature undecided{Packing::undecided, "the start of a signature"};
constexpr Signature gzip{Packing::gzip, "a gzip file"};
constexpr Signature zstd{Packing::zstd, "a zstd file"};
constexpr Signature lz4{Packing::lz4, "an lz4 file"};
constexpr Signature zip =
    unreadable("a zip archive", "Extract the file first, or read it through \"unzip -p\".");
constexpr Signature xlsx = unreadable("an Excel workbook (xlsx)", save_as_csv);
constexpr Signature ods = unreadable("an OpenDocument spreadsheet (ods)", save_as_csv);
constexpr Signature xls = unreadable("an Excel workbook (xls) or another Office document", save_as_csv);
constexpr Signature bzip2 =
    unreadable("a bzip2 file", "Decompress it first, or read it through \"bzip2 -dc\".");
constexpr Signature xz = unreadable("an xz file", "Decompress it first, or read it through \"xz -dc\".");
constexpr Signature seven_zip =
    unreadable("a 7z archive", "Extract the file first, or read it through \"7z e -so\".");
constexpr Signature legacy_lz4 =
    unreadable("an lz4 file in the legacy format", "Decompress it first, or read it through \"lz4 -dc\".");
constexpr Signature tar =
    unreadable("a tar archive", "Extract the file first, or read it through \"tar -xOf\".");
constexpr Signature parquet = unreadable("a Parquet file", "Give format parquet.");
constexpr Signature dump = unreadable("a pg_dump archive", "Restore it with pg_restore.");

// In a magic, "?" stands for any digit.
constexpr std::string_view gzip_magic = "\x1F\x8B\x08";
constexpr std::string_view zstd_magic = "\x28\xB5\x2F\xFD";
constexpr std::string_view lz4_magic = "\x04\x22\x4D\x18";
constexpr std::string_view zip_entry_magic = "PK\x03\x04";

struct Magic {
    std::string_view bytes;
    Signature signature;
};

constexpr std::array magics = {
    Magic{gzip_magic, gzip},
    Magic{zstd_magic, zstd},
    Magic{lz4_magic, lz4},
    Magic{"\x02\x21\x4C\x18", legacy_lz4},
    Magic{"PK\x05\x06", zip},                     // Empty.
    Magic{"PK\x07\x08", zip},                     // In several parts.
    Magic{"BZh?1AY&SY", bzip2},                   // With the magic of a block.
    Magic{"BZh?\x17\x72\x45\x38\x50\x90", bzip2}, // Empty.
    Magic{"\xFD\x37\x7A\x58\x5A\x00"sv, xz},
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

// An entry's size may come only after its data, so the entries are found by their magic.
Signature recognise_zip(std::string_view start, bool is_all) {
    constexpr std::size_t name_offset = 30;
    for (std::size_t entry = 0; entry != std::string_view::npos;
         entry = start.find(zip_entry_magic, entry + 1)) {
        const std::string_view name = from(start, entry + name_offset);
        if (name.starts_with("xl/"))
            return xlsx;
        if (name.starts_with("mimetypeapplication/vnd.oasis.opendocument.spreadsheet"))
            return ods;
        if (name.starts_with("word/") || name.starts_with("ppt/"))
            return zip;
    }
    if (!is_all)
        return undecided;
    // Any Office document may begin so, but it is workbooks that people try to load.
    return from(start, name_offset).starts_with("[Content_Types].xml") ? xlsx : zip;
}

// The magic is far from the start, so only a name that is padded with NUL makes it worth waiting for.
Signature recognise_tar(std::string_view start, bool is_all) {
    constexpr std::size_t name_size = 100;
    constexpr std::size_t magic_offset = 257;
    const std::string_view name = start.substr(0, name_size);
    const std::size_t name_end = name.find('\0');
    if (name_end == 0 || name.find_first_not_of('\0', name_end) != std::string_view::npos ||
        start.substr(0, magic_offset).find_first_of("\r\n") != std::string_view::npos)
        return plain;
    const std::string_view rest = from(start, magic_offset);
    for (const std::string_view magic : {"ustar\0"sv, "ustar  \0"sv}) {
        if (rest.starts_with(magic))
            return tar;
        if (!is_all && name_end != std::string_view::npos && agrees(rest, magic))
            return undecided;
    }
    return plain;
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
    NamedFormat{"bzip2", bzip2, {".bz2", ".bzip2", ".bz", ".tbz", ".tbz2", ".tb2"}},
    NamedFormat{"xz", xz, {".xz", ".txz"}},
    NamedFormat{"zip", zip, {".zip", ".zipx", ".xlsx", ".xlsm", ".xlsb", ".ods"}},
    NamedFormat{"7z", seven_zip, {".7z"}},
    NamedFormat{"tar", tar, {".tar"}},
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
    if (is(tar))
        return content.empty() || recognise_tar(content, false).packing == Packing::undecided;
    if ((is(zstd) || is(lz4)) && content.size() < magic_size && may_start_skippable_frame(content))
        return true;
    if (is(zip) && content.size() < zip_entry_magic.size() && agrees(content, zip_entry_magic))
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

    if (start.starts_with(zip_entry_magic))
        return recognise_zip(start, is_all);
    if (start.size() >= magic_size && may_start_skippable_frame(start))
        return recognise_after_skippable_frames(start, is_all);

    bool begins_magic = agrees(start, zip_entry_magic) || may_start_skippable_frame(start);
    for (const Magic& magic : magics) {
        if (!agrees(start, magic.bytes))
            continue;
        if (start.size() >= magic.bytes.size())
            return magic.signature;
        begins_magic = true;
    }
    return begins_magic && !is_all ? undecided : recognise_tar(start, is_all);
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
