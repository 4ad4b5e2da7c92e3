#include "server/printable.hpp"

extern "C" {
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
}

namespace parallel_copy {

const char* printable(std::string_view text) {
    Array<char> result;
    result.reserve(text.size() + 1);
    while (!text.empty()) {
        int valid =
            pg_encoding_verifymbstr(GetDatabaseEncoding(), text.data(), static_cast<int>(text.size()));
        result.append(text.substr(0, valid));
        text.remove_prefix(valid);
        if (text.empty())
            break;
        result.append(std::string_view("\\x"));
        hex_encode(text.data(), 1, result.extend(2));
        text.remove_prefix(1);
    }
    result.push('\0');
    return result.data();
}

} // namespace parallel_copy
