#include "format/text/text_reader.hpp"

#include "format/text/marked_bytes.hpp"
#include "server/errors.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "utils/builtins.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {

TextReader::TextReader(const ReaderContext& context)
    : RowReader(context), leader_(context.leader), tools_(plan_, descriptor_, defaults_, position_, leader_),
      direct_(DirectDecoder::make_fastest(tools_, surroundings_)), is_strict_(plan_.is_strict()),
      is_verified_(plan_.needs_verifying()) {}

void TextReader::begin(const Chunk& chunk, const char* data) {
    const bool has_new_rules = tools_.respeller.revise_rules();
    if (prepare_for(chunk, data) || has_new_rules)
        direct_->expect(columns_, fields_, defaults_);
    bool has_marks = plan_.invalid_bytes == InvalidBytes::mark && has_marked_bytes({data, chunk.size});
    marked_encoding_ = has_marks ? std::optional(chunk.encoding) : std::nullopt;
    tolerant_ = has_marks || !is_strict_;
    is_rehearsing_ = false;
    direct_->begin(!has_marks, scratch_.data());
    tools_.splitter.begin(chunk, data);
    tools_.tally.clear();
    past_chunk_ = data + chunk.size + 1;
    tools_.tail = data + std::min(chunk.tail_offset, chunk.size + 1);
    tools_.log.line = chunk.line_before + 1;
    tools_.log.forget_objection();
}

void TextReader::end() {
    if (is_verified_)
        tools_.tally.send(Evidence::Kind::counts);
}

void TextReader::reach_tail() {
    tools_.tail = past_chunk_;
    if (!is_rehearsing_)
        tools_.tally.send(Evidence::Kind::last_counts);
}

Decoded TextReader::read_row(Datum* values, bool* nulls) {
    return tolerant_ ? decode_row<true>(values, nulls) : decode_row<false>(values, nulls);
}

// As decode_row() does for each field.
bool TextReader::decode_field(const FieldColumn& column, const Field& field, char*& scratch, Datum* values,
                              bool* nulls) {
    nulls[column.index] = field.kind != Field::value;
    if (field.kind == Field::value && !tools_.respeller.rule(column.index).is_plain())
        return decode_by_rule(column, field, scratch, values, nulls);
    const bool is_done = field.kind == Field::value
                             ? decode_text(column.fast_type, {surroundings_, column.typmod, field.text,
                                                              field.size, scratch, values[column.index]})
                             : passes_null(column.fast_type);
    return is_done || call_input_function(column, field, field.view(), values, nulls);
}

// The marker for a default stands for that of the field's own column, so an operand gets null.
bool TextReader::decode_echoes(std::span<const Field> fields, char* scratch, Datum* values, bool* nulls) {
    return std::ranges::all_of(echoes_, [&](const Echo& echo) {
        const bool has_value = echo.field < fields.size() && fields[echo.field].kind == Field::value;
        return decode_field(echo.column, has_value ? fields[echo.field] : Field{"", 0, Field::null}, scratch,
                            values, nulls);
    });
}

Decoded TextReader::read_deferred(Datum* values, bool* nulls) {
    const std::span<const Field> fields = direct_->deferred_fields();
    char* scratch = direct_->after_deferred_fields();
    for (const uint16 number : direct_->deferred_numbers()) {
        if (!decode_field(columns_[number], fields[number], scratch, values, nulls))
            return Decoded::bad_row;
    }
    if (!echoes_.empty() && !decode_echoes(fields, scratch, values, nulls))
        return Decoded::bad_row;
    if (!is_strict_)
        tools_.tally.end_row();
    return Decoded::row;
}

Decoded TextReader::rehearse_row(Datum* values, bool* nulls) {
    is_rehearsing_ = true;
    if (policy_.survives_bad_values())
        return read_row(values, nulls);
    char* scratch = scratch_.data();
    FieldSplitter& splitter = tools_.splitter;
    std::size_t count = std::min(
        is_strict_ ? splitter.split_row<false>(scratch) : splitter.split_row<true>(scratch), columns_.size());
    if (!is_data(row_text()))
        return Decoded::blank_line;
    for (std::size_t i = 0; plan_.has_default_marker && i < count; i++) {
        if (splitter.fields()[i].kind == Field::default_marker)
            defaults_.evaluate(fields_[i].attribute, values, nulls);
    }
    return Decoded::row;
}

template <bool tolerant>
inline Decoded TextReader::decode_row(Datum* values, bool* nulls) {
    FieldSplitter& splitter = tools_.splitter;
    if (tolerant && unlikely(splitter.next_row() >= tools_.tail))
        reach_tail();
    char* after_fields = scratch_.data();
    std::size_t count = splitter.split_row<tolerant>(after_fields);
    const std::span<const FieldColumn> columns = columns_;
    if (tolerant && marked_encoding_ && has_marked_bytes(row_text()))
        raise_marked_bytes(row_text(), *marked_encoding_);
    if constexpr (tolerant) {
        if (!is_data(row_text()))
            return Decoded::blank_line;
        tools_.tally.forget_row();
        tools_.tally.begin_row();
        count = splitter.forgive_surplus(count);
    }
    if (unlikely(count > columns.size())) {
        if (columns.empty() && position_.row.value_or("").empty())
            return Decoded::row;
        raise_bad_format("extra data after last expected column");
    }

    char* scratch = after_fields;
    const Field* fields = splitter.fields();
    for (std::size_t i = 0; i < count; i++) {
        const Field field = fields[i];
        const FieldColumn column = columns[i];
        if (tolerant && column.index < 0) {
            if (!may_drop(field, fields_[i].may_hold))
                tools_.log.doubt(Doubt::unnamed_value, field.view());
            continue;
        }
        if (likely(field.kind == Field::value)) {
            nulls[column.index] = false;
            if (tolerant && !tools_.respeller.rule(column.index).is_plain()) {
                char* next = scratch;
                if (!decode_by_rule(columns_[i], fields[i], next, values, nulls))
                    return Decoded::bad_row;
                scratch = next;
                continue;
            }
            if (likely(decode_text(column.fast_type, {surroundings_, column.typmod, field.text, field.size,
                                                      scratch, values[column.index]})))
                continue;
        } else if (field.kind == Field::null && passes_null(column.fast_type)) {
            nulls[column.index] = true;
            continue;
        }
        if (!call_input_function(columns_[i], fields[i], {field.text, field.size}, values, nulls))
            return Decoded::bad_row;
    }
    if (unlikely(count != columns.size()) && !pad_row(count, values, nulls))
        return Decoded::bad_row;
    if (unlikely(!echoes_.empty()) && !decode_echoes({fields, count}, scratch, values, nulls))
        return Decoded::bad_row;
    if constexpr (tolerant) {
        tools_.log.end_row();
        tools_.tally.end_row();
    }
    return Decoded::row;
}

bool TextReader::decode_by_rule(const FieldColumn& column, const Field& field, char*& scratch, Datum* values,
                                bool* nulls) {
    Respeller& respeller = tools_.respeller;
    const ValueRule& rule = respeller.rule(column.index);
    auto decode = [&](std::string_view text) __attribute__((noinline)) {
        char* end = scratch;
        if (!decode_text(column.fast_type,
                         {surroundings_, column.typmod, text.data(), text.size(), end, values[column.index]}))
            return false;
        scratch = end;
        if (rule.sum >= 0)
            tools_.tally.note(rule.sum, column.fast_type, values[column.index], text);
        return true;
    };
    if (std::string_view text = field.view(); respeller.start(rule, text) && decode(text))
        return true;

    Respelled respelled = rule.is_respelled ? respeller.respell(rule.kind, field.view())
                                            : Respelled{Respelled::Kind::text, field.view()};
    if (respelled.kind == Respelled::Kind::for_template) {
        point_at(column, field);
        respelled = respeller.apply_template(rule.kind, respelled.text, policy_.skip_bad_rows);
        position_.column = nullptr;
    }
    if (respelled.kind == Respelled::Kind::null)
        return call_input_function(column, {"", 0, Field::null}, "", values, nulls);
    if (respelled.kind == Respelled::Kind::refused)
        return refuse(column, field);
    if (rule.is_respelled && decode(respelled.text))
        return true;
    if (rule.sum >= 0)
        tools_.tally.note(rule.sum, FastType::none, 0, field.view());
    return call_input_function(column, field, respelled.text, values, nulls);
}

// Returns false.
bool TextReader::refuse(const FieldColumn& column, const Field& field) {
    point_at(column, field);
    if (policy_.skip_bad_rows)
        return skip_row(column, field);
    const bool is_date = is_dated(tools_.respeller.rule(column.index).kind);
    ereport(ERROR, errcode(is_date ? ERRCODE_INVALID_DATETIME_FORMAT : ERRCODE_INVALID_TEXT_REPRESENTATION),
            errmsg("invalid input syntax for type %s: \"%s\"",
                   format_type_be(getBaseType(TupleDescAttr(descriptor_, column.index)->atttypid)),
                   pnstrdup(field.text, field.size)),
            !is_date && plan_.spelling.has_separators
                ? errdetail("Its separators do not follow decimal_separator and thousands_separator.")
                : 0);
    pg_unreachable();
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
        if (passes_null(column.fast_type))
            nulls[column.index] = true;
        else if (column.index >= 0 &&
                 !call_input_function(columns_[i], {"", 0, Field::null}, "", values, nulls))
            return false;
    }
    return true;
}

void TextReader::point_at(const FieldColumn& column, const Field& field) {
    position_.column = name_of(column);
    position_.value =
        field.kind == Field::null ? std::nullopt : std::optional(std::string_view(field.text, field.size));
}

// Returns false.
bool TextReader::skip_row(const FieldColumn& column, const Field& field) {
    if (!is_rehearsing_)
        leader_.send(Message::skipped_row,
                     bytes_of(SkippedRow{position_.line, static_cast<AttrNumber>(column.index + 1),
                                         field.kind == Field::null}),
                     std::string_view(field.text, field.size).substr(0, shown_value_bytes));
    position_.column = nullptr;
    return false;
}

// Nulls go to the function too, as a domain may refuse them.
bool TextReader::call_input_function(const FieldColumn& column, const Field& field, std::string_view text,
                                     Datum* values, bool* nulls) {
    TypeFunction& reader = functions_[column.index];
    point_at(column, field);

    if (field.kind == Field::default_marker) {
        defaults_.evaluate(static_cast<AttrNumber>(column.index + 1), values, nulls);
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
            return skip_row(column, field);
    }
    position_.column = nullptr;
    return true;
}

} // namespace parallel_copy
