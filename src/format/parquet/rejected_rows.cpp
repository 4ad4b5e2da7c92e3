#include "format/parquet/rejected_rows.hpp"

#include "format/parquet/value_text.hpp"

namespace parallel_copy::parquet {

void RejectedRows::open_file(std::size_t number) {
    constexpr std::size_t batch_size = 16;
    if (file_ != nullptr)
        std::exchange(file_, nullptr)->close();
    file_ = ParquetFile::open(plan_, number, Extent::all, memory_);
    file_number_ = number;
    next_group_ = file_->footer().first_group;
    first_row_ = end_row_ = 0;

    MemoryContext outer = MemoryContextSwitchTo(file_->memory());
    const std::span<const FieldPlan> fields = plan_.fields_at(line_before_file(number));
    const Schema& schema = file_->schema();
    fields_.clear();
    for (std::size_t i = 0; i < std::min(fields.size(), schema.fields.size()); i++) {
        if (fields[i].attribute != InvalidAttrNumber && schema.fields[i].problem == nullptr)
            fields_.push(make<Assembler>(*file_, schema, schema.fields[i], batch_size));
    }
    MemoryContextSwitchTo(outer);
}

void RejectedRows::find_group(uint64 row) {
    const RowGroup* group = nullptr;
    while (row >= end_row_) {
        group = &file_->row_group_at(next_group_);
        next_group_ = group->next;
        first_row_ = std::exchange(end_row_, end_row_ + group->rows);
    }
    for (Assembler* field : fields_)
        file_->check(group == nullptr || field->begin(*group));
}

std::optional<std::string_view> RejectedRows::find_row(uint64 line) {
    const uint64 row = line_in_file(line) - 1;
    if (file_ == nullptr || file_of_line(line) != file_number_ || row < first_row_)
        open_file(file_of_line(line));
    find_group(row);

    StringInfoData json;
    initStringInfo(&json);
    JsonWriter writer(&json, JsonWriter::Purpose::reject);
    appendStringInfoChar(&json, '{');
    for (Assembler* field : fields_) {
        const Part* value = field->seek(row - first_row_) ? field->read_row() : nullptr;
        if (value == nullptr)
            file_->raise(file_->fault());
        writer.write_name(value->node->name, field == fields_[0]);
        writer.write(file_->schema(), *value);
    }
    appendStringInfoChar(&json, '}');
    return std::string_view(json.data, json.len);
}

} // namespace parallel_copy::parquet
