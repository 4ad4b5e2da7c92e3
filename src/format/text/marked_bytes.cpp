#include "format/text/marked_bytes.hpp"

extern "C" {
#include "mb/pg_wchar.h"
}

namespace parallel_copy {
namespace {

// As many bytes in the file's encoding as an error can show.
std::string_view first_bytes_of(std::string_view text, int encoding) {
    Array<char> bytes;
    while (!text.empty() && bytes.size() < MAX_CONVERSION_INPUT_LENGTH) {
        if (text[0] == '\0') {
            bytes.push(static_cast<char>((text[1] & 0x0f) << 4 | (text[2] & 0x0f)));
            text.remove_prefix(marked_byte_size);
            continue;
        }
        int size = pg_encoding_mblen(GetDatabaseEncoding(), text.data());
        const char* character = pnstrdup(text.data(), size);
        bytes.append(std::string_view(needs_conversion(encoding) ? pg_server_to_any(character, size, encoding)
                                                                 : character));
        text.remove_prefix(size);
    }
    return {bytes.data(), bytes.size()};
}

} // namespace

bool needs_conversion(int encoding) {
    return encoding != GetDatabaseEncoding() && encoding != PG_SQL_ASCII &&
           GetDatabaseEncoding() != PG_SQL_ASCII;
}

void raise_marked_bytes(std::string_view text, int encoding) {
    std::string_view rest = first_bytes_of(text.substr(text.find('\0')), encoding);
    int size = static_cast<int>(rest.size());
    if (needs_conversion(encoding))
        (void)pg_any_to_server(rest.data(), size, encoding);
    report_invalid_encoding(encoding, rest.data(), size);
}

} // namespace parallel_copy
