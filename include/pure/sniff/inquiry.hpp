// What the steps of detection share: their input, and the way they object.
#pragma once

#include "pure/sniff/detect.hpp"
#include "pure/sniff/fit.hpp"
#include "pure/sniff/wording.hpp"

namespace parallel_copy::sniff {

struct Problem {
    std::string message;
    std::string detail;
    std::string remedy;
};

using MaybeProblem = std::optional<Problem>;

// Counts the values that show something, and keeps the first for a message.
struct Evidence {
    std::size_t count = 0;
    std::uint64_t line = 0;
    std::string_view value;

    explicit operator bool() const { return count > 0; }

    void add(std::uint64_t at_line, std::string_view seen) {
        if (count++ == 0) {
            line = at_line;
            value = seen;
        }
    }
};

struct Inquiry {
    Sample sample;
    std::span<const TargetColumn> columns;
    ReadingOptions given;
    ColumnNames names;

    RowReader reader(const Dialect& dialect) const { return {sample.text, sample.is_whole_input, dialect}; }

    std::string show(std::string_view value) const { return shown(value, sample.is_utf8); }

    // The start of a sentence, such as: Line 3 has "1,234"
    std::string cite(std::uint64_t line, std::string_view value) const {
        return "Line " + std::to_string(line) + " has " + show(value);
    }
    std::string cite(const Evidence& evidence) const { return cite(evidence.line, evidence.value); }

    TypeFit fit(const Row& row, std::span<const TargetColumn> fields) const {
        return fit_types(row, fields, given.null_marker.value_or(""));
    }

    // Whether the row has the right number of fields, if need be with a trailing delimiter.
    bool has_width(const Row& row, std::size_t width) const {
        const std::size_t size = row.cells.size();
        if (size < width)
            return row.is_cut || given.pad_missing_fields;
        return size == width || given.ignore_extra_fields ||
               (size == width + 1 && row.ends_in_delimiter() && given.trailing_delimiter.value_or(true));
    }
};

} // namespace parallel_copy::sniff
