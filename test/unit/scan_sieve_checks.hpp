// Compares the sieve, and the scanner after it, with a reader that takes a byte at a time.
#pragma once

#include "pure/scan/field_scanner.hpp"
#include "pure/scan/sieve.hpp"

#include <string>
#include <vector>

namespace parallel_copy {

struct SievedText {
    std::string text; // Up to any fault, with comments wiped out and stray quotes hidden.
    bool is_malformed = false;

    bool operator==(const SievedText&) const = default;
};

inline SievedText sieve_bytewise(std::string text, const Dialect& dialect) {
    const bool is_csv = dialect.format == FormatId::csv;
    const auto is_line_end = [&](std::size_t at) {
        return at >= text.size() || text[at] == '\n' || text[at] == '\r';
    };
    bool at_row_start = true;
    bool at_field_start = true;
    for (std::size_t at = 0; at < text.size();) {
        const char byte = text[at];
        if (at_row_start && dialect.is_comment(std::string_view(text).substr(at))) {
            for (at += dialect.comment.size(); !is_line_end(at); at++)
                text[at] = dialect.comment.view()[0];
            continue;
        }
        at_row_start = is_line_end(at);
        if (!is_csv) {
            at += byte == '\\' ? 2 : 1;
        } else if (byte != dialect.quote) {
            at_field_start = at_row_start || byte == dialect.whole_delimiter().back() ||
                             (at_field_start && dialect.trims && dialect.is_space(byte));
            at++;
        } else if (dialect.keeps_stray_quotes && !at_field_start) {
            text[at++] = hidden_byte;
        } else {
            for (at++; at < text.size(); at++) {
                const bool escapes =
                    text[at] == dialect.escape &&
                    (dialect.escape != dialect.quote || text.substr(at + 1, 1) == std::string{dialect.quote});
                if (!escapes && text[at] == dialect.quote)
                    break;
                at += escapes ? 1 : 0;
            }
            for (at++; dialect.keeps_stray_quotes && at < text.size() && dialect.is_space(text[at]);)
                at++;
            if (dialect.keeps_stray_quotes && !is_line_end(at) && text[at] != dialect.delimiter)
                return {text.substr(0, at), true};
            at_field_start = false;
        }
    }
    return {text};
}

inline SievedText sieve_in_pieces(std::string text, const Dialect& dialect, Kernel kernel,
                                  std::size_t piece) {
    const std::size_t size = text.size();
    text.append(input_padding, dialect.quote);
    Sieve sieve(dialect, kernel);
    std::size_t done = 0;
    for (std::size_t end = 0; end < size && !sieve.is_malformed();) {
        end = std::min(size, end + piece);
        done += sieve.sift({text.data() + done, end - done}, end == size,
                           [&](std::size_t at) { text[done + at] = hidden_byte; });
    }
    return {text.substr(0, done), sieve.is_malformed()};
}

// The offsets at which fields end, for text without quotes and backslashes whose lines end in LF.
inline std::vector<std::size_t> field_ends_bytewise(std::string_view text, std::string_view delimiter) {
    std::vector<std::size_t> ends;
    for (std::size_t at = 0; at < text.size(); at++) {
        const bool is_delimiter = text.substr(at).starts_with(delimiter);
        if (is_delimiter || text[at] == '\n')
            ends.push_back(at);
        at += is_delimiter ? delimiter.size() - 1 : 0;
    }
    if (!text.empty() && !text.ends_with('\n'))
        ends.push_back(text.size());
    return ends;
}

inline std::vector<std::size_t> scan_field_ends(std::string text, std::string_view delimiter, Kernel kernel) {
    Dialect dialect{.format = FormatId::csv};
    dialect.set_delimiter(delimiter);
    const std::size_t size = text.size();
    text.append(input_padding, delimiter.back());
    FieldScanner scanner(dialect, kernel, LineEnd::lf, text.data(), size);
    std::vector<std::size_t> ends;
    std::array<FieldEnd, FieldScanner::min_capacity> found{};
    while (const std::size_t count = scanner.next(found.data(), found.size())) {
        for (const FieldEnd end : std::span(found).first(count))
            ends.push_back(end.offset());
    }
    return ends;
}

} // namespace parallel_copy
