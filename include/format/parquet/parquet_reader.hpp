// Reads the rows of a chunk from its file. The flat fields of a block of rows are converted column by column,
// into cells from which each row then takes its values.
#pragma once

#include "format/parquet/fields.hpp"
#include "rows/row_reader.hpp"

namespace parallel_copy::parquet {

class ParquetReader final : public RowReader, private DirectReader {
public:
    explicit ParquetReader(const ReaderContext& context);

    void begin(const Chunk& chunk, const char* data) override;
    Decoded read_row(Datum* values, bool* nulls) override;
    Decoded rehearse_row(Datum* values, bool* nulls) override;
    DirectReader* direct_reader() override { return this; }
    bool abandon_row() override;
    // A rejected row is read again, which spares writing a text for every row that might be one.
    std::string_view row_text() const override { return ""; }

private:
    // How a column's values lie in a tuple.
    struct Layout {
        enum class Kind : uint8 { by_value, varlena, fixed_size };

        Kind kind;
        uint8 alignment_mask;
        bool is_required;
    };

    std::span<const bool> decoded_columns() const override { return is_given_; }
    bool leaves_gaps() const override { return leaves_gaps_; }
    bool try_row(TupleData& data) override;
    bool try_draft(TupleDraft& draft) override;
    template <bool drafts>
    bool form_row(TupleData& data, TupleDraft* draft);
    void open_file(std::size_t number);
    void plan_direct_rows();
    void begin_group(uint64 offset);
    void read_block();
    template <class Work>
    void each_field(Work work);
    void point_at(int column) { position_.column = NameStr(TupleDescAttr(descriptor_, column)->attname); }

    MemoryContext memory_ = CurrentMemoryContext;
    ConversionTools tools_;
    std::size_t width_;
    std::size_t block_size_;
    std::span<Cell> cells_; // By row, and then by column.
    std::span<Layout> layouts_;
    std::span<uint16> null_columns_;
    std::span<bool> is_given_; // By the current file, for each column.
    Arena block_memory_;

    ParquetFile* file_ = nullptr;
    std::size_t file_number_ = 0;
    uint64 group_ = 0;
    Array<FlatField*> flat_;
    Array<NestedField*> nested_;
    bool can_be_direct_ = false;
    bool leaves_gaps_ = false;
    bool is_in_file_ = false; // An error then is no row's, and leaves the fields in no known state.

    std::size_t unread_rows_ = 0; // Of the chunk, after the block.
    std::size_t block_rows_ = 0;
    std::size_t row_ = 0; // In the block.
};

} // namespace parallel_copy::parquet
