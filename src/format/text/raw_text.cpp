#include "format/text/raw_text.hpp"

#include "format/text/marked_bytes.hpp"
#include "format/text/transcoder.hpp"
#include "server/printable.hpp"
#include "source/memory_source.hpp"

extern "C" {
#include "mb/pg_wchar.h"
}

namespace parallel_copy {
namespace {

std::array<char, 4> escape_for(std::string_view mark) {
    constexpr std::string_view hex_digits = "0123456789abcdef";
    return {'\\', 'x', hex_digits[mark[1] & 0x0f], hex_digits[mark[2] & 0x0f]};
}

} // namespace

FileEncoding FileEncoding::named(const char* name) {
    for (const FileEncoding utf16 : {FileEncoding{PG_UTF8, true, false}, FileEncoding{PG_UTF8, true, true}}) {
        if (pg_strcasecmp(name, utf16.name()) == 0)
            return utf16;
    }
    const int number = pg_char_to_encoding(name);
    if (number < 0)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("\"%s\" is not a valid encoding name", name));
    return {number};
}

const char* FileEncoding::name() const {
    return !is_utf16 ? pg_encoding_to_char(encoding) : is_big_endian ? "UTF16BE" : "UTF16LE";
}

RawDecoder::RawDecoder(bool replaces_invalid_bytes)
    : transcoder_(make<Transcoder>(replaces_invalid_bytes ? InvalidBytes::replace : InvalidBytes::mark,
                                   Kernel::automatic)) {}

std::string_view RawDecoder::decode(std::string_view raw, const FileEncoding& encoding) {
    const int size = static_cast<int>(raw.size());
    if (!encoding.is_utf16 && !needs_conversion(encoding.encoding) &&
        pg_encoding_verifymbstr(encoding.encoding, raw.data(), size) == size)
        return raw;

    ByteStream* content = make<MemorySource>(raw);
    if (encoding.is_utf16)
        content = make<Utf16Reader>(*content, encoding.is_big_endian);
    transcoder_->begin(*content, encoding.encoding);
    Array<char> text;
    while (!transcoder_->at_end()) {
        CHECK_FOR_INTERRUPTS();
        const std::size_t filled = text.size();
        text.resize(filled +
                    transcoder_->read(text.extend(Transcoder::min_read_size), Transcoder::min_read_size));
    }
    return {text.data(), text.size()};
}

std::string_view show_marked_bytes(std::string_view text) {
    Array<char> shown;
    for (std::size_t mark = 0; (mark = text.find('\0')) != std::string_view::npos;) {
        shown.append(text.substr(0, mark));
        shown.append(escape_for(text.substr(mark)));
        text.remove_prefix(mark + marked_byte_size);
    }
    shown.append(text);
    // SQL_ASCII lets any bytes through.
    return printable({shown.data(), shown.size()});
}

bool keeps_marked_byte(std::string_view text, std::string_view mended) {
    std::bitset<256> is_sought;
    for (std::size_t mark = 0; (mark = text.find('\0')) != std::string_view::npos;) {
        const std::size_t byte = (text[mark + 1] & 0x0f) << 4 | (text[mark + 2] & 0x0f);
        const std::array escape = escape_for(text.substr(mark));
        if (!is_sought[byte] && mended.find(escape.data(), 0, escape.size()) != std::string_view::npos)
            return true;
        is_sought.set(byte);
        text.remove_prefix(mark + marked_byte_size);
    }
    return false;
}

} // namespace parallel_copy
