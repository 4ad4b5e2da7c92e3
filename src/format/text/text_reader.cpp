#include "format/text/text_reader.hpp"

#include "format/text/column_kinds.hpp"
#include "format/text/marked_bytes.hpp"
#include "server/errors.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "utils/builtins.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

bool has_separators(Oid type, const Separators& separators) {
    if (separators.are_standard())
        return false;
    ColumnKind kind = kind_of_type(type);
    return kind == ColumnKind::number || (kind == ColumnKind::integer && separators.thousands_size > 0);
}

} // namespace

TextReader::TextReader(const ReaderContext& context)
    : RowReader(context), leader_(context.leader), splitter_(plan_, descriptor_, defaults_, position_),
      direct_(DirectDecoder::make_fastest(plan_, descriptor_, splitter_, surroundings_)) {
    for (FieldColumn& column : all_columns_)
        column.has_separators =
            column.index >= 0 &&
            has_separators(TupleDescAttr(descriptor_, column.index)->atttypid, plan_.tolerance.separators);
}

void TextReader::begin(const Chunk& chunk, const char* data) {
    if (prepare_for(chunk, data))
        direct_->expect(columns_, defaults_);
    bool has_marks = plan_.invalid_bytes == InvalidBytes::mark && has_marked_bytes({data, chunk.size});
    marked_encoding_ = has_marks ? std::optional(chunk.encoding) : std::nullopt;
    tolerant_ = has_marks || !plan_.tolerance.is_strict();
    is_rehearsing_ = false;
    direct_->begin(!has_marks, scratch_.data());
    splitter_.begin(chunk, data);
}

Decoded TextReader::read_row(Datum* values, bool* nulls) {
    return tolerant_ ? decode_row<true>(values, nulls) : decode_row<false>(values, nulls);
}

Decoded TextReader::rehearse_row(Datum* values, bool* nulls) {
    is_rehearsing_ = true;
    if (policy_.survives_bad_values())
        return read_row(values, nulls);
    char* scratch = scratch_.data();
    std::size_t count = std::min(splitter_.split_row(scratch), columns_.size());
    if (is_blank_line())
        return Decoded::blank_line;
    for (std::size_t i = 0; plan_.has_default_marker && i < count; i++) {
        if (splitter_.fields()[i].kind == Field::default_marker)
            defaults_.evaluate(fields_[i].attribute, values, nulls);
    }
    return Decoded::row;
}

inline bool TextReader::is_blank_line() const {
    return plan_.tolerance.skip_blank_lines && plan_.dialect.is_blank(position_.row.value_or(""));
}

template <bool tolerant>
inline Decoded TextReader::decode_row(Datum* values, bool* nulls) {
    char* after_fields = scratch_.data();
    std::size_t count = splitter_.split_row(after_fields);
    const std::span<const FieldColumn> columns = columns_;
    if (tolerant && marked_encoding_ && has_marked_bytes(row_text()))
        raise_marked_bytes(row_text(), *marked_encoding_);
    if (tolerant && is_blank_line())
        return Decoded::blank_line;
    if (tolerant)
        count = splitter_.forgive_surplus(count);
    if (unlikely(count > columns.size())) {
        if (columns.empty() && position_.row.value_or("").empty())
            return Decoded::row;
        raise_bad_format("extra data after last expected column");
    }

    char* scratch = after_fields;
    const Field* fields = splitter_.fields();
    for (std::size_t i = 0; i < count; i++) {
        const Field field = fields[i];
        const FieldColumn column = columns[i];
        if (tolerant && column.index < 0)
            continue;
        if (likely(field.kind == Field::value)) {
            nulls[column.index] = false;
            if (tolerant && column.has_separators) {
                char* next = scratch;
                if (!decode_number(i, fields[i], next, values, nulls))
                    return Decoded::bad_row;
                scratch = next;
                continue;
            }
            if (likely(decode_text(column.fast_type, {surroundings_, column.typmod, field.text, field.size,
                                                      scratch, values[column.index]})))
                continue;
        } else if (field.kind == Field::null && column.fast_type != FastType::none) {
            nulls[column.index] = true;
            continue;
        }
        if (!call_input_function(i, fields[i], {field.text, field.size}, values, nulls))
            return Decoded::bad_row;
    }
    return likely(count == columns.size()) || pad_row(count, values, nulls) ? Decoded::row : Decoded::bad_row;
}

bool TextReader::decode_number(std::size_t number, const Field& field, char*& scratch, Datum* values,
                               bool* nulls) {
    const FieldColumn& column = columns_[number];
    number_.reserve(field.size + 2 * input_padding);
    std::size_t size = standardise_number(field.text, field.size, plan_.tolerance.separators, number_.data());
    if (likely(size != misplaced_separator)) {
        return decode_text(column.fast_type, {surroundings_, column.typmod, number_.data(), size, scratch,
                                              values[column.index]}) ||
               call_input_function(number, field, {number_.data(), size}, values, nulls);
    }

    point_at(number, field);
    if (!policy_.skip_bad_rows)
        ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
                errmsg("invalid input syntax for type %s: \"%s\"",
                       format_type_be(getBaseType(TupleDescAttr(descriptor_, column.index)->atttypid)),
                       pnstrdup(field.text, field.size)),
                errdetail("Its separators do not follow decimal_separator and thousands_separator."));
    return skip_row(number, field);
}

// A field that is passed over may be missing only if the option says so, as the row may have lost another.
bool TextReader::pad_row(std::size_t count, Datum* values, bool* nulls) {
    if (!plan_.tolerance.pad_missing_fields) {
        auto missing = std::find_if(columns_.begin() + static_cast<std::ptrdiff_t>(count), columns_.end(),
                                    [](const FieldColumn& column) { return column.index >= 0; });
        if (missing == columns_.end())
            raise_bad_format("row has fewer fields than the header",
                             "To load such rows, give missing_fields pad.");
        ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
                errmsg("missing data for column \"%s\"", column_name(missing - columns_.begin())));
    }

    for (std::size_t i = count; i < columns_.size(); i++) {
        const FieldColumn& column = columns_[i];
        if (column.fast_type != FastType::none)
            nulls[column.index] = true;
        else if (column.index >= 0 && !call_input_function(i, {"", 0, Field::null}, "", values, nulls))
            return false;
    }
    return true;
}

void TextReader::point_at(std::size_t number, const Field& field) {
    position_.column = column_name(number);
    position_.value =
        field.kind == Field::null ? std::nullopt : std::optional(std::string_view(field.text, field.size));
}

// Returns false.
bool TextReader::skip_row(std::size_t number, const Field& field) {
    if (!is_rehearsing_)
        leader_.send(
            Message::skipped_row,
            bytes_of(SkippedRow{position_.line, fields_[number].attribute, field.kind == Field::null}),
            std::string_view(field.text, field.size).substr(0, shown_value_bytes));
    position_.column = nullptr;
    return false;
}

// Nulls go to the function too, as a domain may refuse them.
bool TextReader::call_input_function(std::size_t number, const Field& field, std::string_view text,
                                     Datum* values, bool* nulls) {
    const FieldColumn& column = columns_[number];
    TypeFunction& reader = functions_[column.index];
    point_at(number, field);

    if (field.kind == Field::default_marker) {
        defaults_.evaluate(fields_[number].attribute, values, nulls);
    } else {
        // In the row's memory, since a function may return a pointer into its argument.
        char* argument = nullptr;
        nulls[column.index] = field.kind == Field::null;
        if (field.kind != Field::null) {
            argument = static_cast<char*>(palloc(text.size() + 1));
            argument[text.copy(argument, text.size())] = '\0';
        }
        if (!versions::call_input_function(&reader.function, argument, reader.parameter, column.typmod,
                                           policy_.skip_bad_rows, &values[column.index]))
            return skip_row(number, field);
    }
    position_.column = nullptr;
    return true;
}

} // namespace parallel_copy
