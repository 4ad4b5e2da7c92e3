// Cuts the row groups of Parquet files into chunks. It reads only metadata: whoever takes a chunk reads its
// rows from the file.
#pragma once

#include "format/cutter.hpp"
#include "format/parquet/parquet_file.hpp"

namespace parallel_copy::parquet {

// Roughly the size of the tuples that these fields make of a row group.
uint64 decoded_size(const Schema& schema, const RowGroup& group, std::span<const FieldPlan> fields);

class ParquetCutter final : public Cutter {
public:
    explicit ParquetCutter(const CutterContext& context)
        : plan_(context.statement.input), limits_(context.limits) {}

    Step next(Chunk& chunk, bool hand_over) override;
    std::optional<Reach> reach() const override;
    bool holds_rows() const override { return false; }
    void release(const Chunk& /*chunk*/) override {}
    std::optional<uint64> fault_line() const override { return std::nullopt; }
    void raise_fault() const override {}
    void report() const override {}

private:
    bool next_file();
    void next_group();
    void next_page();
    uint64 choose_end();

    const InputPlan& plan_;
    ChunkLimits limits_;
    MemoryContext memory_ = CurrentMemoryContext;
    uint64 chunk_number_ = 0;

    ParquetFile* file_ = nullptr;
    std::size_t files_begun_ = 0;
    uint64 earlier_bytes_ = 0;
    uint64 groups_left_ = 0;
    uint64 next_group_ = 0;

    uint64 group_ = 0;
    uint64 line_before_group_ = 0;
    uint64 group_rows_ = 0;
    uint64 row_ = 0;
    uint64 chunk_rows_ = 0; // At most.

    // In the group's largest flat column: the first page that ends after the row, and the one after it.
    uint64 page_end_row_ = 0;
    uint64 next_page_ = 0;
};

} // namespace parallel_copy::parquet
