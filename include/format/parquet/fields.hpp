// One field of a file on its way to a column.
#pragma once

#include "format/parquet/converter.hpp"
#include "format/parquet/parquet_file.hpp"
#include "pure/parquet/assembler.hpp"

namespace parallel_copy::parquet {

// Its word can be read as the address of a short value.
Cell null_cell();

// A field of single values, which are read and converted for a block of rows at a time.
class FlatField {
public:
    FlatField(ParquetFile& file, ConversionTools& tools, const Node& field, Form_pg_attribute column,
              std::size_t block_size);

    ColumnReader& reader() { return reader_; }
    TargetType& target() { return converter_.target(); }

    // No more rows than the reader has available. Their cells are "stride" apart.
    void read_block(std::size_t rows, Cell* cells, std::size_t stride, Arena& memory);
    // For a cell that is not null. Rows must not go back within a block.
    Datum datum_of(Cell cell, std::size_t row) {
        return likely(cell.size != unconverted) ? converter_.datum_of(cell) : convert_row(row);
    }

    const std::size_t leaf;
    const int index; // Of the column, from 0.

private:
    void convert_dictionary();
    Datum convert_row(std::size_t row);

    ParquetFile& file_;
    ColumnReader reader_;
    Converter converter_;
    Array<Cell> dictionary_;
    Arena dictionary_memory_;
    uint64 dictionary_number_ = 0;
    std::size_t counted_rows_ = 0; // Of the block, and the values among them.
    std::size_t counted_values_ = 0;
};

// A list, map, structure or variant. A list goes into an array element by element, and all else as JSON.
class NestedField {
public:
    NestedField(ParquetFile& file, ConversionTools& tools, const Node& field, Form_pg_attribute column,
                std::size_t block_size);

    Assembler& assembler() { return assembler_; }

    void read_row() { file_.check((row_ = assembler_.read_row()) != nullptr); }
    void convert_row(Datum& value, bool& is_null);

    const int index;

private:
    struct Elements;

    Datum convert(const Part& part);
    void add_elements(const Part& list, int dimension, Elements& elements);
    Datum make_array(const Part& list);

    ParquetFile& file_;
    Assembler assembler_;
    TargetType target_;
    Oid element_type_;
    int dimensions_ = 0;   // None unless an array is made.
    Converter* converter_; // Of the whole, or of an element.
    const Part* row_ = nullptr;
};

} // namespace parallel_copy::parquet
