#include "rows/relay_reader.hpp"

extern "C" {
#include "utils/builtins.h"
}

namespace parallel_copy {

RelayReader::RelayReader(const ReaderContext& context, RowReader& own)
    : RowReader(context), own_(own), layout_(context.columns) {}

void RelayReader::begin(const Chunk& chunk, const char* data) {
    own_.begin(chunk, data);
    next_ = std::exchange(supplied_, nullptr);
    rest_ = chunk;
    rest_data_ = data;
    fields_ = plan_.fields_at(chunk.line_before);
    text_columns_.clear();
    for (const FieldPlan& field : fields_) {
        if (layout_.is_left_as_text(field.attribute - 1))
            text_columns_.push(field.attribute - 1);
    }
}

Decoded RelayReader::read_row(Datum* values, bool* nulls) {
    if (next_ != nullptr && unlikely(workers_settings_.have_changed())) {
        next_ = nullptr;
        own_.begin(rest_, rest_data_);
    }
    if (next_ == nullptr)
        return own_.read_row(values, nulls);

    const DecodedRow& row = *std::exchange(next_, next_->next());
    text_ = {rest_data_, row.text_size};
    position_.move_to(row.line, text_);
    uint64 offset = rest_.offset;
    row.remove_from(rest_);
    rest_data_ += rest_.offset - offset;

    layout_.unpack(row, fields_, values, nulls);
    for (int column : text_columns_)
        convert_text(column, values[column], nulls[column]);
    return Decoded::row;
}

// Nulls go to the function too, as a domain may refuse them.
void RelayReader::convert_text(int column, Datum& value, bool is_null) {
    Form_pg_attribute attribute = TupleDescAttr(descriptor_, column);
    char* field = is_null ? nullptr : TextDatumGetCString(value);
    position_.column = NameStr(attribute->attname);
    position_.value = is_null ? std::nullopt : std::optional<std::string_view>(field);
    TypeFunction& reader = functions_[column];
    value = InputFunctionCall(&reader.function, field, reader.parameter, attribute->atttypmod);
    position_.column = nullptr;
}

bool RelayReader::abandon_row() {
    own_.look_up_functions();
    return next_ != nullptr || own_.abandon_row();
}

} // namespace parallel_copy
