#include "input/marked_bytes.hpp"

extern "C" {
#include "mb/pg_wchar.h"
}

namespace parallel_copy {

bool needs_conversion(int encoding) {
    return encoding != GetDatabaseEncoding() && encoding != PG_SQL_ASCII &&
           GetDatabaseEncoding() != PG_SQL_ASCII;
}

std::string_view original_bytes(std::string_view text, int encoding) {
    if (!needs_conversion(encoding) && !has_marked_bytes(text))
        return text;

    Array<char> bytes;
    while (!text.empty()) {
        std::string_view valid = text.substr(0, text.find('\0'));
        text.remove_prefix(valid.size());
        if (needs_conversion(encoding) && !valid.empty())
            valid = pg_server_to_any(pnstrdup(valid.data(), valid.size()), static_cast<int>(valid.size()),
                                     encoding);
        bytes.append(valid);
        if (!text.empty()) {
            bytes.push(static_cast<char>((text[1] & 0x0f) << 4 | (text[2] & 0x0f)));
            text.remove_prefix(marked_byte_size);
        }
    }
    return {bytes.data(), bytes.size()};
}

void raise_marked_bytes(std::string_view text, int encoding) {
    std::string_view rest = original_bytes(text.substr(text.find('\0')), encoding);
    int size = static_cast<int>(rest.size());
    if (needs_conversion(encoding))
        (void)pg_any_to_server(rest.data(), size, encoding);
    report_invalid_encoding(encoding, rest.data(), size);
}

} // namespace parallel_copy
