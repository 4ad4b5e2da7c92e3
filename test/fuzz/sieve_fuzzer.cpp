// Every kernel must find the stray quotes, comments and long delimiters that a bytewise reader does.
#include "unit/scan_sieve_checks.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace parallel_copy;
    if (size < 2)
        return 0;
    const auto has = [modes = data[0]](int bit) { return (modes >> bit & 1) != 0; };
    const Dialect dialect{.format = has(0) ? FormatId::csv : FormatId::text,
                          .delimiter = has(1) ? ',' : '\t',
                          .escape = has(2) ? '\\' : '"',
                          .keeps_stray_quotes = has(3),
                          .trims = has(4),
                          .comment = Token(has(5)   ? "#"
                                           : has(6) ? "//!"
                                                    : "")};
    std::string text(data + 2, data + size);
    const SievedText expected = sieve_bytewise(text, dialect);
    std::string plain = text;
    std::erase_if(plain, [](char c) { return c == '"' || c == '\r'; });
    const std::string_view delimiter = has(7) ? "||" : "~|~";
    for (const Kernel kernel : {Kernel::scalar, Kernel::automatic}) {
        if (sieve_in_pieces(text, dialect, kernel, 1 + data[1]) != expected ||
            scan_field_ends(plain, delimiter, kernel) != field_ends_bytewise(plain, delimiter))
            std::abort();
    }
    return 0;
}
