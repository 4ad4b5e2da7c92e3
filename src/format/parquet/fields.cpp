#include "format/parquet/fields.hpp"

#include "format/parquet/value_text.hpp"

extern "C" {
#include "utils/array.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy::parquet {
namespace {

// Values beyond these are converted whenever they occur.
constexpr std::size_t max_converted_entries = std::size_t{1} << 20;
constexpr std::size_t max_converted_bytes = std::size_t{16} * 1024 * 1024;

// Gives each row the next value's cell, or a null. It has no branch, as nulls follow no pattern.
template <class CellAt>
void spread(const ColumnReader& reader, std::size_t rows, Cell* cells, std::size_t stride, CellAt cell_at) {
    if (reader.value_count() == rows) {
#pragma GCC unroll 4
        for (std::size_t row = 0; row < rows; row++)
            cells[row * stride] = *cell_at(row);
        return;
    }
    const Cell null = null_cell();
    const auto null_address = reinterpret_cast<uintptr_t>(&null);
    const uint8* is_present = reader.definitions();
    std::size_t value = 0;
    for (std::size_t row = 0; row < rows; row++) {
        const uintptr_t mask = 0 - uintptr_t{is_present[row]};
        const auto address = reinterpret_cast<uintptr_t>(cell_at(value & mask));
        cells[row * stride] = *reinterpret_cast<const Cell*>((address & mask) | (null_address & ~mask));
        value += is_present[row];
    }
}

} // namespace

Cell null_cell() {
    static constexpr std::array<char, input_padding> nothing{};
    return Cell::of(nothing.data(), 0);
}

FlatField::FlatField(ParquetFile& file, ConversionTools& tools, const Node& field, Form_pg_attribute column,
                     std::size_t block_size)
    : leaf(field.first_leaf), index(column->attnum - 1), file_(file),
      reader_(file, file.schema().leaves[leaf], block_size),
      converter_(tools, reader_.leaf().type, column->atttypid, column->atttypmod) {}

void FlatField::convert_dictionary() {
    const Dictionary& stored = reader_.dictionary();
    dictionary_number_ = reader_.dictionary_number();
    dictionary_memory_.reset(Arena::block_size);
    dictionary_.resize(stored.size());
    std::array<uint32, max_batch_size> indexes;
    std::array<Value, max_batch_size> values;
    for (std::size_t first = 0; first < stored.size(); first += max_batch_size) {
        CHECK_FOR_INTERRUPTS();
        const std::size_t count = std::min(stored.size() - first, max_batch_size);
        std::iota(indexes.begin(), indexes.begin() + count, first);
        stored.look_up({indexes.data(), count}, values.data());
        if (dictionary_memory_.bytes_in_use() < max_converted_bytes)
            converter_.convert({values.data(), count}, &dictionary_[first], dictionary_memory_);
        else
            std::fill_n(&dictionary_[first], count, Cell{0, unconverted});
    }
}

void FlatField::read_block(std::size_t rows, Cell* cells, std::size_t stride, Arena& memory) {
    file_.check(reader_.read(rows));
    counted_rows_ = counted_values_ = 0;
    const uint32* indexes = reader_.indexes();
    if (indexes != nullptr && reader_.value_count() > 0 && converter_.is_costly() &&
        reader_.dictionary().size() <= max_converted_entries) {
        if (dictionary_number_ != reader_.dictionary_number())
            convert_dictionary();
        spread(reader_, rows, cells, stride,
               [indexes, known = dictionary_.data()](std::size_t value) { return known + indexes[value]; });
        return;
    }
    std::array<Cell, max_batch_size> converted;
    converter_.convert(reader_.values(), converted.data(), memory);
    spread(reader_, rows, cells, stride, [&](std::size_t value) { return converted.data() + value; });
}

Datum FlatField::convert_row(std::size_t row) {
    for (; counted_rows_ < row; counted_rows_++)
        counted_values_ += reader_.definitions()[counted_rows_] == reader_.leaf().max_definition ? 1 : 0;
    return converter_.convert(reader_.values()[counted_values_]);
}

struct NestedField::Elements {
    std::array<int, MAXDIM> lengths;
    Datum* values;
    bool* nulls;
    std::size_t count;
};

NestedField::NestedField(ParquetFile& file, ConversionTools& tools, const Node& field,
                         Form_pg_attribute column, std::size_t block_size)
    : index(column->attnum - 1), file_(file), assembler_(file, file.schema(), field, block_size),
      target_(tools, column->atttypid, column->atttypmod), element_type_(get_element_type(target_.base)) {
    const Oid element = element_type_;
    const Node* node = &field;
    // The vector types of the catalogs have rules of their own, and an element in JSON can hold any list.
    if (OidIsValid(element) && get_array_type(element) == target_.base) {
        const Oid base = getBaseType(element);
        const int most = base == JSONOID || base == JSONBOID ? 1 : MAXDIM;
        for (; node->shape == Shape::list && dimensions_ < most; dimensions_++)
            node = node->children.data();
    }
    const ValueType json{.physical = Physical::bytes, .logical = Logical::json};
    converter_ = make<Converter>(tools, node->shape == Shape::value ? file.schema().type_of(*node) : json,
                                 dimensions_ > 0 ? element : target_.base, target_.typmod);
}

Datum NestedField::convert(const Part& part) {
    if (part.node->shape == Shape::value)
        return converter_->convert(part.value());
    StringInfoData json;
    initStringInfo(&json);
    JsonWriter(&json, JsonWriter::Purpose::load).write(file_.schema(), part);
    enlargeStringInfo(&json, input_padding);
    return converter_->convert(Value::of(json.data, json.len));
}

void NestedField::add_elements(const Part& list, int dimension, Elements& elements) {
    int length = 0;
    for (const Part* part = &list + 1; part != list.next(); part = part->next(), length++) {
        CHECK_FOR_INTERRUPTS();
        if (dimension + 1 < dimensions_) {
            add_elements(*part, dimension + 1, elements);
            continue;
        }
        elements.nulls[elements.count] = part->is_null;
        elements.values[elements.count] = part->is_null ? 0 : convert(*part);
        converter_->target().check(elements.values[elements.count++], part->is_null);
    }
    const int expected = std::exchange(elements.lengths[dimension], length);
    if (list.is_null || (expected >= 0 && expected != length))
        ereport(ERROR, errcode(ERRCODE_ARRAY_SUBSCRIPT_ERROR),
                errmsg("the lists within a list must have the same length to make an array"),
                errhint("A column of type jsonb holds any list."));
}

Datum NestedField::make_array(const Part& list) {
    Elements elements{
        {}, static_cast<Datum*>(palloc(list.size * sizeof(Datum))), static_cast<bool*>(palloc(list.size)), 0};
    elements.lengths.fill(-1);
    add_elements(list, 0, elements);
    std::array<int, MAXDIM> lower_bounds{};
    lower_bounds.fill(1);
    const TargetType& element = converter_->target();
    return PointerGetDatum(construct_md_array(
        elements.values, elements.nulls, elements.count > 0 ? dimensions_ : 0, elements.lengths.data(),
        lower_bounds.data(), element_type_, element.length, element.is_by_value, element.alignment));
}

void NestedField::convert_row(Datum& value, bool& is_null) {
    is_null = row_->is_null;
    value = is_null ? 0 : dimensions_ > 0 ? make_array(*row_) : convert(*row_);
    target_.check(value, is_null);
}

} // namespace parallel_copy::parquet
