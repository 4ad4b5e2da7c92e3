// Stock COPY's rules for rows, fields and encodings, stated as plainly as possible over a whole input.
// It shares no logic with the scanners, which tests and fuzzers compare with it.
#pragma once

#include "pure/scan/cut.hpp"
#include "pure/scan/syntax.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace parallel_copy::model {

struct Row {
    std::size_t content_end; // Where the terminator starts.
    std::size_t end;
    std::uint64_t line;
};

struct Split {
    std::vector<Row> rows;
    CutStatus status = CutStatus::more;
    std::size_t scanned = 0;
    std::uint64_t current_line = 1;
    LineEnd line_end = LineEnd::unknown;
    bool marker_ended_row = false;

    void add_row(std::size_t content_end, std::size_t end) {
        rows.push_back({content_end, end, current_line++});
    }

    Split& stop(CutStatus why, std::size_t where) {
        status = why;
        scanned = where;
        return *this;
    }
};

// The size of the LF, CRLF or CR that the text starts with, or 0.
inline std::size_t line_end_size(std::string_view text) {
    return text.starts_with("\r\n") ? 2 : text.starts_with('\r') || text.starts_with('\n') ? 1 : 0;
}

inline std::uint32_t count_lines(std::string_view text) {
    std::uint32_t count = 0;
    while (!text.empty()) {
        const std::size_t size = line_end_size(text);
        count += size > 0;
        text.remove_prefix(size > 0 ? size : 1);
    }
    return count;
}

// The verdict on what follows "\.", or none if those two bytes are data.
inline std::optional<CutStatus> judge_marker(const Dialect& dialect, LineEnd style, std::string_view rest) {
    const auto starts = [rest](std::string_view text) { return rest.starts_with(text); };
    const bool has_line_end = starts("\n") || starts("\r");
    if (((style == LineEnd::unknown || style == LineEnd::any) && has_line_end) ||
        (style == LineEnd::lf && starts("\n")) || (style == LineEnd::cr && starts("\r")) ||
        (style == LineEnd::crlf && starts("\r\n")))
        return CutStatus::end_marker;
    if (style == LineEnd::crlf ? starts("\r\r") : has_line_end)
        return CutStatus::marker_wrong_line_end;
    if (dialect.format == FormatId::csv)
        return std::nullopt;
    if (starts("\n"))
        return CutStatus::marker_wrong_line_end;
    return dialect.marker_rules == MarkerRules::before_18 ? CutStatus::marker_corrupt
                                                          : CutStatus::marker_not_alone;
}

inline Split split_rows(const Dialect& dialect, std::string_view input) {
    const bool csv = dialect.format == FormatId::csv;
    const bool old = dialect.marker_rules == MarkerRules::before_18;
    const bool any = dialect.any_line_ends;
    Split split;
    split.line_end = any ? LineEnd::any : LineEnd::unknown;
    std::size_t row_start = 0;
    bool quoted = false;
    std::size_t escape_run = 0;

    for (std::size_t at = 0; at < input.size(); ++at) {
        const char byte = input[at];
        const std::string_view rest = input.substr(at);
        if (rest.starts_with("\\.") && (!csv || (old && at == row_start))) {
            const auto verdict = judge_marker(dialect, split.line_end, rest.substr(2));
            if (verdict == CutStatus::end_marker) {
                if (at > row_start && !old)
                    return split.stop(CutStatus::marker_not_alone, at);
                split.marker_ended_row = at > row_start;
                if (split.marker_ended_row)
                    split.add_row(at, at);
                const bool crlf = any ? rest.starts_with("\\.\r\n") : split.line_end == LineEnd::crlf;
                return split.stop(CutStatus::end_marker, at + (crlf ? 4 : 3));
            }
            if (verdict)
                return split.stop(*verdict, at);
        }
        if (!csv && byte == '\\') {
            ++at;
            continue;
        }
        const bool after_quoted_cr = quoted && input[at - 1] == '\r';
        if (csv) {
            if (byte == dialect.quote && escape_run % 2 == 0)
                quoted = !quoted;
            escape_run = quoted && byte == dialect.escape && byte != dialect.quote ? escape_run + 1 : 0;
        }
        if (quoted && any) {
            split.current_line += byte == '\r' || (byte == '\n' && !after_quoted_cr);
        } else if (quoted) {
            split.current_line += byte == (split.line_end == LineEnd::lf ? '\n' : '\r');
        } else if (byte == '\n' || byte == '\r') {
            if (split.line_end == LineEnd::unknown)
                split.line_end = rest.starts_with("\r\n") ? LineEnd::crlf
                                 : byte == '\n'           ? LineEnd::lf
                                                          : LineEnd::cr;
            const std::string_view terminator = any ? rest.substr(0, line_end_size(rest))
                                                : split.line_end == LineEnd::crlf ? "\r\n"
                                                : split.line_end == LineEnd::lf   ? "\n"
                                                                                  : "\r";
            if (!rest.starts_with(terminator))
                return split.stop(byte == '\n' ? CutStatus::stray_lf : CutStatus::stray_cr, at);
            row_start = at + terminator.size();
            split.add_row(at, row_start);
            at = row_start - 1;
        }
    }
    if (row_start < input.size())
        split.add_row(input.size(), input.size());
    return split.stop(CutStatus::more, input.size());
}

// A negative field count stands for any.
inline Split split_binary_rows(int field_count, std::string_view input) {
    Split split;
    std::size_t at = 0;
    const auto read = [&](std::size_t bytes) {
        std::int64_t value = input[at] & 0x80 ? -1 : 0;
        for (; bytes > 0; --bytes)
            value = value * 256 + static_cast<unsigned char>(input[at++]);
        return value;
    };
    const auto malformed = [&](std::size_t end) {
        split.add_row(end, end);
        return split.stop(CutStatus::malformed_row, end);
    };
    while (at + 2 <= input.size()) {
        const std::int64_t count = read(2);
        if (count == -1)
            return split.stop(CutStatus::end_marker, at);
        if (count < 0 || (count != field_count && field_count >= 0))
            return malformed(at);
        for (int field = 0; field < count; ++field) {
            if (at + 4 > input.size())
                return malformed(input.size());
            const std::int64_t length = read(4);
            if (length < -1 || length >= 0x3fffffff)
                return malformed(at);
            at += length == -1 ? 0 : length;
            if (at > input.size())
                return malformed(input.size());
        }
        split.add_row(at, at);
    }
    return split.stop(CutStatus::more, input.size());
}

struct Field {
    std::size_t end = 0; // In the text that it was read from.
    std::string value;
    std::string quoted_bytes;
    bool escaped = false;
    bool unterminated = false;
    bool needs_verification = false;
};

// These two read a field from "at" in a row without its terminator.

inline Field read_csv_field(const Dialect& dialect, std::string_view row, std::size_t at) {
    Field field;
    bool quoted = false;
    for (; at < row.size() && (quoted || row[at] != dialect.delimiter); ++at) {
        const bool escapable =
            at + 1 < row.size() && (row[at + 1] == dialect.quote || row[at + 1] == dialect.escape);
        if (quoted && row[at] == dialect.escape && escapable) {
            // Of a doubled quote, the line reader takes only the second for quoted.
            if (dialect.escape != dialect.quote)
                field.quoted_bytes += row[at];
            field.value += row[++at];
        } else if (row[at] == dialect.quote) {
            quoted = !quoted;
            field.escaped = true;
        } else {
            field.value += row[at];
        }
        if (quoted)
            field.quoted_bytes += row[at];
    }
    field.end = at;
    field.unterminated = quoted;
    return field;
}

inline Field read_text_field(const Dialect& dialect, std::string_view row, std::size_t at) {
    Field field;
    const auto read_number = [&](std::string_view digits, std::size_t from, std::size_t most, int base) {
        const std::string_view window = row.substr(from, most);
        const std::string number(window.substr(0, window.find_first_not_of(digits)));
        if (number.empty())
            return false;
        const int value = std::stoi(number, nullptr, base) % 256;
        field.value += static_cast<char>(value);
        field.needs_verification |= value == 0 || value > 127;
        at = from + number.size();
        return true;
    };
    while (at < row.size() && row[at] != dialect.delimiter) {
        const char byte = row[at++];
        if (byte != '\\') {
            field.value += byte;
            continue;
        }
        field.escaped = true;
        if (at == row.size() || read_number("01234567", at, 3, 8) ||
            (row[at] == 'x' && read_number("0123456789abcdefABCDEF", at + 1, 2, 16)))
            continue;
        const std::size_t letter = std::string_view("bfnrtv").find(row[at]);
        field.value += letter == std::string_view::npos ? row[at] : "\b\f\n\r\t\v"[letter];
        ++at;
    }
    field.end = at;
    return field;
}

inline Field read_field(const Dialect& dialect, std::string_view row, std::size_t at) {
    return dialect.format == FormatId::csv ? read_csv_field(dialect, row, at)
                                           : read_text_field(dialect, row, at);
}

// The length of the first character, or 0 if that is NUL, invalid or incomplete.
inline std::size_t utf8_character_size(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80)
        return lead == 0 ? 0 : 1;
    const std::size_t size = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC0 || lead >= 0xF8 || size > text.size())
        return 0;
    std::uint32_t code = lead & (0x7F >> size);
    for (std::size_t index = 1; index < size; ++index) {
        if ((text[index] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[index] & 0x3F);
    }
    const std::uint32_t least = size == 4 ? 0x10000 : size == 3 ? 0x800 : 0x80;
    return code < least || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF) ? 0 : size;
}

inline std::size_t valid_utf8_size(std::string_view text) {
    std::size_t at = 0;
    while (at < text.size()) {
        const std::size_t size = utf8_character_size(text.substr(at));
        if (size == 0)
            break;
        at += size;
    }
    return at;
}

} // namespace parallel_copy::model
