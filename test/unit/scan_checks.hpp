// Comparisons of the scanners with the model, shared by the unit tests and the fuzzers.
// Each returns what differs, or an empty string.
#pragma once

#include "padded.hpp"
#include "scan_model.hpp"

#include "pure/scan/binary_splitter.hpp"
#include "pure/scan/field_scanner.hpp"
#include "pure/scan/kernel.hpp"
#include "pure/scan/row_splitter.hpp"
#include "pure/scan/unescape.hpp"
#include "pure/scan/verify.hpp"

#include <algorithm>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace parallel_copy::scan_checks {

inline constexpr std::uint32_t no_row_limit = std::numeric_limits<std::uint32_t>::max();

inline std::vector<Kernel> supported_kernels() {
    std::vector<Kernel> kernels = {Kernel::scalar, Kernel::avx2, Kernel::avx512, Kernel::neon};
    std::erase_if(kernels, [](Kernel kernel) { return !kernel_supported(kernel); });
    return kernels;
}

// How the input reaches a splitter.
struct Feed {
    std::size_t bytes = std::numeric_limits<std::uint32_t>::max();
    std::uint32_t max_rows = no_row_limit;
    bool late_eof = false; // EOF comes in a call of its own.
};

inline std::string check_cut(const Cut& cut, std::size_t size, bool at_eof, const Feed& feed) {
    if (cut.scanned > size || cut.rows > feed.max_rows)
        return "a limit was exceeded";
    if (cut.status == CutStatus::more && (size - cut.scanned > (at_eof ? 0 : 3) || cut.rows == feed.max_rows))
        return "more was asked for too soon";
    if (cut.status == CutStatus::row_limit && (cut.rows != feed.max_rows || cut.scanned != cut.rows_end))
        return "the row limit was misreported";
    return "";
}

template <class Splitter>
std::string check_splitter(Splitter splitter, std::string_view input, const Feed& feed,
                           const model::Split& expected) {
    std::size_t scanned = 0;
    std::size_t offered = 0;
    std::size_t rows = 0;
    for (Cut cut;;) {
        const bool all_offered_before = offered == input.size();
        if (cut.status == CutStatus::more)
            offered += std::min(feed.bytes, input.size() - offered);
        const bool at_eof = feed.late_eof ? all_offered_before : offered == input.size();
        const std::string_view piece = input.substr(scanned, offered - scanned);
        cut = splitter.cut(Padded(piece).data(), piece.size(), at_eof, feed.max_rows);
        if (std::string fault = check_cut(cut, piece.size(), at_eof, feed); !fault.empty())
            return fault;

        rows += cut.rows;
        if (rows > expected.rows.size())
            return "too many rows";
        if (cut.rows > 0 && scanned + cut.rows_end != expected.rows[rows - 1].end)
            return "the end of row " + std::to_string(rows);
        if (splitter.completed_line() != (rows == 0 ? 0 : expected.rows[rows - 1].line))
            return "the line of row " + std::to_string(rows);
        scanned += cut.scanned;
        if (cut.status == CutStatus::row_limit || (cut.status == CutStatus::more && !at_eof))
            continue;

        if (cut.status != expected.status || scanned != expected.scanned || rows != expected.rows.size())
            return "how or where the scan ended";
        if constexpr (std::is_same_v<Splitter, RowSplitter>) {
            if (splitter.line_end() != expected.line_end)
                return "the style of line ends";
            if (splitter.marker_ended_row() != expected.marker_ended_row)
                return "whether the marker ended a row";
            if (splitter.current_line() != expected.current_line)
                return "the last line number";
        }
        return "";
    }
}

inline std::string check_rows(const Dialect& dialect, Kernel kernel, std::string_view input,
                              const Feed& feed) {
    return check_splitter(RowSplitter(dialect, kernel), input, feed, model::split_rows(dialect, input));
}

inline std::string check_binary_rows(int field_count, std::string_view input, const Feed& feed) {
    return check_splitter(BinarySplitter(field_count), input, feed,
                          model::split_binary_rows(field_count, input));
}

inline std::string check_value(const Dialect& dialect, Kernel kernel, std::string_view raw,
                               const model::Field& expected) {
    // The padding would change the meaning of a last quote, escape or digit if it were looked at.
    const std::string garbage = {dialect.quote, dialect.escape, '1', '\n', '\\'};
    Padded field(raw, garbage);
    Padded out(std::string(raw.size(), '?'));
    const char counted_break = dialect.any_line_ends ? any_break : '\n';
    const Unescaped result = dialect.format == FormatId::csv
                                 ? unquote_csv(field.data(), raw.size(), dialect.quote, dialect.escape,
                                               counted_break, out.data(), kernel)
                                 : unescape_text(field.data(), raw.size(), out.data(), kernel);
    if (std::string_view(out.data(), result.size) != expected.value)
        return "the value";
    const std::string& quoted = expected.quoted_bytes;
    if (result.line_breaks !=
        (dialect.any_line_ends ? model::count_lines(quoted) : std::count(quoted.begin(), quoted.end(), '\n')))
        return "the line breaks";
    if (dialect.format == FormatId::csv &&
        unquote_csv(field.data(), raw.size(), dialect.quote, dialect.escape, '\r', out.data(), kernel)
                .line_breaks != std::count(quoted.begin(), quoted.end(), '\r'))
        return "the line breaks where lines end in CR";
    if (count_line_ends({field.data(), raw.size()}) != model::count_lines(raw))
        return "the count of line ends";
    if (result.unterminated != expected.unterminated ||
        result.needs_verification != expected.needs_verification)
        return "the flags of the value";
    return "";
}

inline std::vector<FieldEnd> scan_fields(const Dialect& dialect, Kernel kernel, LineEnd line_end,
                                         std::string_view rows) {
    Padded data(rows);
    FieldScanner scanner(dialect, kernel, line_end, data.data(), rows.size());
    std::vector<FieldEnd> batch(FieldScanner::min_capacity);
    std::vector<FieldEnd> ends;
    while (const std::size_t count = scanner.next(batch.data(), batch.size()))
        ends.insert(ends.end(), batch.data(), batch.data() + count);
    return ends;
}

// Checks the field ends and values of the rows that precede any error or marker.
inline std::string check_fields(const Dialect& dialect, Kernel kernel, std::string_view input) {
    const model::Split split = model::split_rows(dialect, input);
    const std::vector<FieldEnd> ends = scan_fields(
        dialect, kernel, split.line_end, input.substr(0, split.rows.empty() ? 0 : split.rows.back().end));
    std::size_t count = 0;
    std::size_t start = 0;
    std::uint64_t line = 0;
    for (const model::Row& row : split.rows) {
        while (start <= row.content_end) {
            const model::Field field = model::read_field(dialect, input.substr(0, row.content_end), start);
            const FieldEnd expected = FieldEnd::at(field.end, field.end == row.content_end, field.escaped);
            if (count == ends.size() || ends[count++].bits != expected.bits)
                return "the end of the field at " + std::to_string(start);
            const std::string fault =
                check_value(dialect, kernel, input.substr(start, field.end - start), field);
            if (!fault.empty())
                return fault + " of the field at " + std::to_string(start);
            line += model::count_lines(field.quoted_bytes);
            start = field.end + 1;
        }
        // A worker numbers its rows in this way.
        if (dialect.any_line_ends && ++line != row.line)
            return "the line of the row that ends at " + std::to_string(row.end);
        start = row.end;
    }
    return count == ends.size() ? "" : "too many fields";
}

inline std::string check_encodings(Kernel kernel, std::string_view input) {
    const auto ascii =
        std::find_if(input.begin(), input.end(), [](char byte) { return byte == 0 || byte & 0x80; });
    Padded data(input, "\x80 ");
    if (input.begin() + valid_ascii_prefix(data.data(), input.size(), kernel) != ascii)
        return "the ASCII prefix";
    const std::size_t prefix = valid_utf8_prefix(data.data(), input.size(), kernel);
    if (model::valid_utf8_size(input.substr(0, prefix)) != prefix)
        return "the UTF-8 prefix is invalid";
    return prefix + utf8_prefix_slack >= model::valid_utf8_size(input) ? "" : "the UTF-8 prefix is too short";
}

} // namespace parallel_copy::scan_checks
