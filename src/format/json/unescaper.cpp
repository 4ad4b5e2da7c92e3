#include "format/json/unescaper.hpp"

#include "format/text/marked_bytes.hpp"

extern "C" {
#include "catalog/namespace.h"
#include "mb/pg_wchar.h"
}

namespace parallel_copy {
namespace {

constexpr std::size_t character_room = MAX_UNICODE_EQUIVALENT_STRING + 1;

// Copies up to the next escape, and takes that. Returns nothing at the end.
std::optional<json::Escape> copy_to_escape(std::string_view& text, Array<char>& out) {
    const std::size_t plain = std::min(text.find('\\'), text.size());
    out.append(text.substr(0, plain));
    text.remove_prefix(plain);
    if (text.empty())
        return std::nullopt;
    const json::Escape escape = json::read_escape(text);
    text.remove_prefix(escape.size);
    return escape;
}

} // namespace

Unescaper::Unescaper(bool replaces)
    : replaces_(replaces), replacement_(GetDatabaseEncoding() == PG_UTF8 ? "\xef\xbf\xbd" : "?") {
    if (needs_conversion(PG_UTF8))
        conversion_ = FindDefaultConversionProc(PG_UTF8, GetDatabaseEncoding());
}

// Returns 0 if the database has no such character.
std::size_t Unescaper::write(const json::Escape& escape, char* out) const {
    if (!escape.is_character())
        return 0;
    if (escape.code < 0x80 || !needs_conversion(PG_UTF8))
        return json::write_utf8(escape.code, out);
    std::array<char, MAX_MULTIBYTE_CHAR_LEN + 1> utf8{};
    const auto size = static_cast<int>(json::write_utf8(escape.code, utf8.data()));
    const bool converts =
        OidIsValid(conversion_) &&
        pg_do_encoding_conversion_buf(conversion_, PG_UTF8, GetDatabaseEncoding(),
                                      reinterpret_cast<unsigned char*>(utf8.data()), size,
                                      reinterpret_cast<unsigned char*>(out), character_room, true) == size;
    return converts ? std::strlen(out) : 0;
}

bool Unescaper::append(std::string_view contents, Array<char>& out) {
    while (const std::optional<json::Escape> escape = copy_to_escape(contents, out)) {
        out.reserve(out.size() + character_room);
        if (const std::size_t size = write(*escape, out.end())) {
            out.extend(size);
        } else if (replaces_) {
            out.append(replacement_);
            replacements++;
        } else {
            refused_ = *escape;
            return false;
        }
    }
    return true;
}

void Unescaper::append_mended(std::string_view value, Array<char>& out) {
    std::array<char, character_room> ignored{};
    while (const std::optional<json::Escape> escape = copy_to_escape(value, out)) {
        const bool stays = write(*escape, ignored.data()) > 0;
        out.append(stays ? std::string_view(value.data() - escape->size, escape->size) : replacement_);
        replacements += stays ? 0 : 1;
    }
}

void Unescaper::raise() const {
    const auto code = static_cast<unsigned>(refused_.code);
    ereport(ERROR, errcode(ERRCODE_UNTRANSLATABLE_CHARACTER),
            code == 0                 ? errmsg("\\u0000 cannot be converted to text")
            : refused_.is_character() ? errmsg("character U+%04X has no equivalent in encoding \"%s\"", code,
                                               GetDatabaseEncodingName())
                                      : errmsg("\\u%04x is half of a surrogate pair", code),
            errhint("To load a replacement character in its place, give invalid_bytes replace."));
    pg_unreachable();
}

} // namespace parallel_copy
