// How the input is written, and which columns its fields go to.
#pragma once

#include "server/memory.hpp"

#include "model/line_number.hpp"
#include "pure/decode/separators.hpp"
#include "pure/scan/kernel.hpp"
#include "pure/scan/syntax.hpp"

namespace parallel_copy {

// Which of a type's functions reads a value.
enum class ValueForm : uint8 { text, binary };

// What the other layers ask of a format. Only one with text rows may use the helpers of format/text.
struct FormatTraits {
    ValueForm values;
    // Its rows are lines in some encoding. They can be quoted in errors, and the reading options apply.
    bool has_text_rows;
};

struct FieldPlan {
    AttrNumber attribute; // Invalid for a field that is passed over.
    bool force_null;
    bool force_not_null;

    bool operator==(const FieldPlan&) const = default;
};

enum class Header : uint8 { none, skip, match };

enum class InvalidBytes : uint8 { stop, replace, mark };

// What a row may get away with that stock COPY refuses.
struct Tolerance {
    bool ignore_extra_fields = false;
    bool pad_missing_fields = false;
    bool skip_blank_lines = false;
    bool trailing_delimiter = false;
    Separators separators;

    bool is_strict() const {
        return !ignore_extra_fields && !pad_missing_fields && !skip_blank_lines && !trailing_delimiter &&
               separators.are_standard();
    }

    bool forgives_surplus(std::size_t fields, bool first_is_empty) const {
        return ignore_extra_fields || (trailing_delimiter && fields == 1 && first_is_empty);
    }
};

// A run of entries in one of the plan's lists.
struct PlanRange {
    uint32 first = 0;
    uint32 end = 0;
};

struct InputPlan {
    FormatTraits traits{};
    Dialect dialect;
    Kernel kernel = Kernel::automatic;
    Header header = Header::none;
    uint64 skip_lines = 0;
    InvalidBytes invalid_bytes = InvalidBytes::stop;
    Tolerance tolerance;
    bool gives_hints = false;
    bool has_default_marker = false;

    std::span<const char> null_marker;
    std::span<const char> default_marker;
    std::span<const FieldPlan> fields;
    std::span<const PlanRange> file_fields; // The fields of each file. Files with like headers share them.
    std::span<const char> file_names;       // Of a pattern, as C strings.
    std::span<const uint32> file_name_starts;

    std::span<const FieldPlan> fields_at(uint64 line) const;
    // Null unless the statement names a pattern.
    const char* file_name_at(uint64 line) const;
    // Whether any file gives the column, and whether all do.
    bool reads(AttrNumber attribute) const;
    bool always_reads(AttrNumber attribute) const;
};

} // namespace parallel_copy
