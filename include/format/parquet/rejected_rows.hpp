// Reads rejected rows from their files again, as JSON objects of the fields that are loaded.
#pragma once

#include "format/parquet/parquet_file.hpp"
#include "model/error_position.hpp"
#include "pure/parquet/assembler.hpp"

namespace parallel_copy::parquet {

class RejectedRows final : public RowFinder {
public:
    explicit RejectedRows(const InputPlan& plan) : plan_(plan) {}

    // Quick for lines that rise. The result is in the current memory context.
    std::optional<std::string_view> find_row(uint64 line) override;

private:
    void open_file(std::size_t number);
    void find_group(uint64 row);

    const InputPlan& plan_;
    MemoryContext memory_ = CurrentMemoryContext;
    ParquetFile* file_ = nullptr;
    std::size_t file_number_ = 0;
    Array<Assembler*> fields_;
    uint64 next_group_ = 0;
    uint64 first_row_ = 0; // Of the current group.
    uint64 end_row_ = 0;
};

} // namespace parallel_copy::parquet
