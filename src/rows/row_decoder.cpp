#include "rows/row_decoder.hpp"

#include "server/errors.hpp"
#include "server/versions.hpp"

extern "C" {
#include "utils/lsyscache.h"
}

namespace parallel_copy {

RowDecoder::RowDecoder(const LoadPlan& plan, const Executor& executor, ColumnDefaults& defaults,
                       ErrorPosition& position)
    : plan_(plan), descriptor_(RelationGetDescr(executor.relation())), defaults_(defaults),
      position_(position), splitter_(plan, descriptor_, defaults, position),
      columns_(make_span<Column>(plan.fields.size())), readers_(make_span<Reader>(plan.fields.size())),
      fast_(plan.kernel) {
    bool binary = plan.dialect.format == Format::binary;
    for (std::size_t i = 0; i < columns_.size(); i++) {
        auto index = static_cast<AttrNumber>(plan.fields[i].attribute - 1);
        Form_pg_attribute column = TupleDescAttr(descriptor_, index);
        columns_[i] = {fast_type_of(column->atttypid, column->atttypmod, binary), index, column->atttypmod};
        scratch_overhead_ += scratch_overhead(columns_[i].fast_type, column->atttypmod);
    }
    look_up_functions();
    initStringInfo(&argument_);
}

void RowDecoder::look_up_functions() {
    auto* look_up = plan_.dialect.format == Format::binary ? getTypeBinaryInputInfo : getTypeInputInfo;
    for (std::size_t i = 0; i < columns_.size(); i++) {
        Oid function = InvalidOid;
        look_up(TupleDescAttr(descriptor_, columns_[i].index)->atttypid, &function, &readers_[i].parameter);
        fmgr_info(function, &readers_[i].function);
    }
}

void RowDecoder::begin(const Chunk& chunk, const char* data) {
    // Room for any row, once unescaped and once as values. Only what a row uses is ever touched.
    std::size_t room = 2 * chunk.size + scratch_overhead_;
    if (room > scratch_.capacity()) {
        scratch_.release();
        scratch_.reserve(room + room / 4);
    }

    binary_next_ = data;
    binary_end_ = data + chunk.size;
    if (plan_.dialect.format != Format::binary)
        splitter_.begin(chunk, data);
}

const char* RowDecoder::column_name(std::size_t number) const {
    return NameStr(TupleDescAttr(descriptor_, columns_[number].index)->attname);
}

bool RowDecoder::decode_row(Datum* values, bool* nulls) {
    bool good = true;
    if (plan_.dialect.format == Format::binary)
        decode_binary_row(values, nulls);
    else
        good = decode_text_row(values, nulls);

    if (good || versions::skipped_rows_evaluate_defaults)
        defaults_.fill_absent(values, nulls);
    return good;
}

inline bool RowDecoder::decode_text_row(Datum* values, bool* nulls) {
    char* after_fields = scratch_.data();
    const std::size_t count = splitter_.split_row(after_fields);
    const std::span<const Column> columns = columns_;
    if (unlikely(count > columns.size())) {
        if (columns.empty() && position_.row.value_or("").empty())
            return true;
        raise_bad_format("extra data after last expected column");
    }

    char* scratch = after_fields;
    const Field* fields = splitter_.fields();
    for (std::size_t i = 0; i < count; i++) {
        const Field field = fields[i];
        const Column column = columns[i];
        if (likely(field.kind == Field::value)) {
            nulls[column.index] = false;
            if (likely(fast_.from_text(column.fast_type, column.typmod, field.text, field.size, scratch,
                                       values[column.index])))
                continue;
        } else if (field.kind == Field::null && column.fast_type != FastType::none) {
            nulls[column.index] = true;
            continue;
        }
        if (!call_input_function(i, fields[i], values, nulls))
            return false;
    }
    if (unlikely(count < columns.size()))
        raise_missing_field(count);
    return true;
}

void RowDecoder::raise_missing_field(std::size_t number) const {
    ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
            errmsg("missing data for column \"%s\"", column_name(number)));
    pg_unreachable();
}

// Nulls go to the function too, as a domain may refuse them.
bool RowDecoder::call_input_function(std::size_t number, const Field& field, Datum* values, bool* nulls) {
    const Column& column = columns_[number];
    auto attribute = static_cast<AttrNumber>(column.index + 1);
    bool is_null = field.kind == Field::null;
    std::string_view text(field.text, field.size);
    position_.column = column_name(number);
    position_.value = is_null ? std::nullopt : std::optional(text);

    if (field.kind == Field::default_marker) {
        defaults_.evaluate(attribute, values, nulls);
    } else {
        // In the row's memory, since a function may return a pointer into its argument.
        char* argument = nullptr;
        if (!is_null) {
            argument = static_cast<char*>(palloc(text.size() + 1));
            argument[text.copy(argument, text.size())] = '\0';
        }
        nulls[column.index] = is_null;
        if (!versions::call_input_function(&readers_[number].function, argument, readers_[number].parameter,
                                           column.typmod, plan_.skip_bad_rows, &values[column.index])) {
            skipped_ = {position_.line, attribute, is_null};
            skipped_value_ = text.substr(0, shown_value_bytes);
            return false;
        }
    }
    position_.column = nullptr;
    return true;
}

void RowDecoder::report_skipped_row(MessageSink& leader) const {
    leader.send(Message::skipped_row, bytes_of(skipped_), skipped_value_);
}

// The leader passes on a broken row as it is, so that its faults are met in stock's order.
inline void RowDecoder::decode_binary_row(Datum* values, bool* nulls) {
    position_.move_to(position_.line + 1);
    int count = load_big_endian<int16>(binary_next_);
    binary_next_ += sizeof(int16);
    if (unlikely(count != std::ssize(columns_)))
        ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
                errmsg("row field count is %d, expected %d", count, static_cast<int>(columns_.size())));

    char* scratch = scratch_.data();
    for (int i = 0; i < count; i++) {
        const Column column = columns_[i];
        auto size = load_big_endian<int32>(binary_next_);
        binary_next_ += sizeof(int32);
        std::ptrdiff_t available = binary_end_ - binary_next_;
        nulls[column.index] = size == -1;

        bool done = size == -1 ? available >= 0 && column.fast_type != FastType::none
                               : size >= 0 && size <= available &&
                                     fast_.from_binary(column.fast_type, column.typmod, binary_next_, size,
                                                       scratch, values[column.index]);
        if (!done)
            values[column.index] = call_receive_function(i, size);
        binary_next_ += std::max(size, 0);
    }
}

Datum RowDecoder::call_receive_function(std::size_t number, int32 size) {
    position_.column = column_name(number);
    if (binary_next_ > binary_end_)
        raise_bad_format("unexpected EOF in COPY data");
    if (size < -1)
        raise_bad_format("invalid field size");

    resetStringInfo(&argument_);
    if (size >= 0) {
        enlargeStringInfo(&argument_, size);
        if (size > binary_end_ - binary_next_)
            raise_bad_format("unexpected EOF in COPY data");
        appendBinaryStringInfo(&argument_, binary_next_, size);
    }
    Datum value = ReceiveFunctionCall(&readers_[number].function, size >= 0 ? &argument_ : nullptr,
                                      readers_[number].parameter, columns_[number].typmod);
    if (argument_.cursor != argument_.len)
        ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
                errmsg("incorrect binary data format"));
    position_.column = nullptr;
    return value;
}

} // namespace parallel_copy
