// How the input is written, and which columns its fields go to.
#pragma once

#include "server/memory.hpp"

#include "model/line_number.hpp"
#include "pure/decode/separators.hpp"
#include "pure/scan/kernel.hpp"
#include "pure/scan/syntax.hpp"
#include "pure/sniff/evidence.hpp"

namespace parallel_copy {

// Which of a type's functions reads a value.
enum class ValueForm : uint8 { text, binary };

// What the other layers ask of a format. Only one with text rows may use the helpers of format/text.
struct FormatTraits {
    ValueForm values;
    // Its rows are lines in some encoding. They can be quoted in errors, and the reading options apply.
    bool has_text_rows;
    // Its values have types of their own, and may need casts. Its rows are counted, and are no lines.
    bool has_typed_values = false;
};

// What a field without a name may hold, and still be passed over.
enum class Unnamed : uint8 { anything, nothing, row_number };

struct FieldPlan {
    AttrNumber attribute; // Invalid for a field that is passed over.
    bool force_null;
    bool force_not_null;
    Unnamed may_hold;
    AttrNumber echo; // The first of the operands that get the field as well, if any.

    bool operator==(const FieldPlan&) const = default;
};

// What the expressions of "set" take from a field. Readers fill it as a column beyond the table's last.
struct Operand {
    NameData name;
    Oid type;
    int32 typmod;
    AttrNumber column; // If the field is all of an expression: the column that it is converted for.
    AttrNumber next;   // Another operand of the same field.
    bool is_first;
    bool may_be_absent; // From all records of JSON.
};

// The option "set".
struct Assignments {
    std::span<const FieldPlan> columns; // As they are written.
    std::span<const Operand> operands;
    AttrNumber first_operand = MaxAttrNumber;
    std::span<const char> expressions; // As a C string. See planned_assignments().

    bool empty() const { return columns.empty(); }
    bool assigns(AttrNumber attribute) const;
    bool is_operand(AttrNumber attribute) const { return attribute >= first_operand; }
    const Operand& operand(AttrNumber attribute) const { return operands[attribute - first_operand]; }
    AttrNumber attribute_of(const Operand& operand) const {
        return static_cast<AttrNumber>(first_operand + (&operand - operands.data()));
    }
    // The first operand of the field, or null.
    const Operand* operand_named(std::string_view name) const;
    // For a field that goes to this column and to these operands. Either may be missing.
    FieldPlan field_for(AttrNumber column, const Operand* first) const;

    // Visits the attribute of each column and operand that gets the field.
    template <class Visitor>
    void each_use_of(const FieldPlan& field, Visitor visit) const {
        if (field.attribute != InvalidAttrNumber)
            visit(field.attribute);
        for (AttrNumber echo = field.echo; echo != InvalidAttrNumber; echo = operand(echo).next)
            visit(echo);
    }
};

enum class Header : uint8 { none, skip, match };

enum class InvalidBytes : uint8 { stop, replace, mark };

// What a row may get away with that stock COPY refuses.
struct Tolerance {
    bool ignore_extra_fields = false;
    bool pad_missing_fields = false;
    bool skip_blank_lines = false;
    bool trailing_delimiter = false;
};

// How values are written, where that is not as the server reads them.
struct Spelling {
    Separators separators;
    bool has_separators = false; // One of them is given or shown.
    bool formatted_numbers = false;
    std::span<const char> date_format;
    std::span<const char> timestamp_format;
    std::span<const Marker> null_words;
};

// What the load has to verify, as the statement did not say it.
struct Checks {
    bool dialect_is_guessed = false;
    bool looks_for_footer = false;
    bool is_closed = false; // The findings are an earlier load's. A row that they do not settle is a bad one.
    Guesses guesses;
    std::span<const AttrNumber> summed; // The columns in which a total would show.
    std::span<const char> headings;     // Lines that are no data wherever they stand, as C strings.
    // For looking ahead. There are none unless the input is regular files.
    std::span<const char> paths; // As C strings.
    int given_encoding = -1;
    int client_encoding = -1;
};

// A run of entries in one of the plan's lists.
struct PlanRange {
    uint32 first = 0;
    uint32 end = 0;
};

// Where any process finds the content of one file of the input, to read it at offsets.
struct StoredFile {
    uint64 path; // Where it starts among the plan's stored paths.
    uint64 start;
    uint64 size;
    uint64 source_size; // What was read to get it.
    // To notice a change. Zero for a temporary file.
    uint64 inode;
    int64 modified;
};

struct InputPlan {
    FormatTraits traits{};
    Dialect dialect;
    Kernel kernel = Kernel::automatic;
    Header header = Header::none;
    uint64 skip_lines = 0;
    InvalidBytes invalid_bytes = InvalidBytes::stop;
    uint32 skip_footer = 0;
    Tolerance tolerance;
    Spelling spelling;
    Checks checks;
    bool gives_hints = false;
    bool has_default_marker = false;
    bool whole_documents = false;     // Each JSON value goes into the one column.
    bool matches_by_position = false; // The names in a Parquet file do not count.

    std::span<const char> null_marker;
    std::span<const char> default_marker;
    std::span<const FieldPlan> fields;
    std::span<const FieldPlan> forbidden_fields; // Rows could name them, and the statement may not set them.
    std::span<const PlanRange> file_fields; // The fields of each file. Files with like headers share them.
    Assignments assignments;
    std::span<const char> source_name; // The statement's file as a C string. Empty for a stream.
    std::span<const char> file_names;  // Of a pattern or an archive, as C strings.
    std::span<const uint32> file_name_starts;
    // A stream may prove to be an archive when the plan is made already. Only the leader gets these names.
    const Array<const char*>* late_file_names = nullptr;
    // If workers may decompress files of a pattern: a C string for each match, empty for the others.
    std::span<const char> packed_paths;
    // For a format that is read at offsets.
    std::span<const StoredFile> stored_files;
    std::span<const char> stored_paths;
    std::optional<uint64> decoded_size; // Roughly. It says more about the work than the size of such files.
    std::optional<uint64> row_count;    // Of all files, if they tell it.

    // Whether its rows and values are just as stock COPY reads them.
    bool is_strict() const;
    bool may_skip_lines() const {
        return tolerance.skip_blank_lines || !dialect.comment.empty() || !checks.headings.empty();
    }
    bool needs_verifying() const;
    // If so, the fields are those that a row may give, and any may be absent.
    bool rows_choose_fields() const { return dialect.format == FormatId::json && !whole_documents; }

    void give_all_files(std::span<const FieldPlan> given, std::size_t file_count);
    std::span<const FieldPlan> fields_at(uint64 line) const;
    // Null unless the input is a pattern, an archive or a Parquet file.
    const char* file_name_at(uint64 line) const;
    // Whether any file gives the column, and whether all do. One that is assigned counts as given.
    bool reads(AttrNumber attribute) const;
    bool always_reads(AttrNumber attribute) const;
    // The table's columns that a row with these fields sets. The result may lie in "room".
    std::span<const FieldPlan> loaded_columns(std::span<const FieldPlan> given, Array<FieldPlan>& room) const;
};

} // namespace parallel_copy
