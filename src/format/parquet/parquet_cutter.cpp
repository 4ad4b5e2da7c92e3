#include "format/parquet/parquet_cutter.hpp"

#include "pure/parquet/page.hpp"

namespace parallel_copy::parquet {
namespace {

// Every worker with a row of a page decompresses all of it, and writers commonly put 20,000 rows in a page.
// But a chunk's tuples should fit one batch, or its worker would wait for its turn with rows still to read.
constexpr std::size_t chunk_size_factor = 16;

// More than any file has, and too little to overflow.
constexpr uint64 size_cap = uint64{1} << 44;

} // namespace

uint64 decoded_size(const Schema& schema, const RowGroup& group, std::span<const FieldPlan> fields) {
    constexpr uint64 row_overhead = 32;
    constexpr uint64 usual_string = 16;
    uint64 size = std::min(group.rows, size_cap) * row_overhead;
    for (std::size_t i = 0; i < std::min(fields.size(), schema.fields.size()); i++) {
        const Node& field = schema.fields[i];
        for (uint32 leaf = field.first_leaf;
             leaf < field.end_leaf && fields[i].attribute != InvalidAttrNumber; leaf++) {
            const ValueType& type = schema.leaves[leaf].type;
            const ColumnChunk& column = group.columns[leaf];
            const uint64 width = type.is_by_reference() ? usual_string : std::max<uint64>(type.length, 1);
            size +=
                std::min(std::max(column.decoded_size, std::min(column.entries, size_cap) * width), size_cap);
        }
    }
    return size;
}

bool ParquetCutter::next_file() {
    if (file_ != nullptr) {
        earlier_bytes_ += plan_.stored_files[files_begun_ - 1].source_size;
        std::exchange(file_, nullptr)->close();
    }
    if (files_begun_ == plan_.stored_files.size())
        return false;
    file_ = ParquetFile::open(plan_, files_begun_, Extent::all, memory_);
    line_before_group_ = line_before_file(files_begun_++);
    groups_left_ = file_->footer().groups;
    next_group_ = file_->footer().first_group;
    group_rows_ = row_ = 0;
    return true;
}

void ParquetCutter::next_group() {
    const RowGroup& group = file_->row_group_at(next_group_);
    group_ = std::exchange(next_group_, group.next);
    groups_left_--;
    line_before_group_ += std::exchange(group_rows_, group.rows);
    row_ = 0;

    const Schema& schema = file_->schema();
    const std::span<const FieldPlan> fields = plan_.fields_at(line_before_group_);
    const uint64 row_size = decoded_size(schema, group, fields) / std::max<uint64>(group.rows, 1) + 1;
    chunk_rows_ = std::clamp<uint64>(chunk_size_factor * limits_.bytes / row_size, 1, limits_.rows);

    const ColumnChunk* largest = nullptr;
    for (std::size_t i = 0; i < std::min(fields.size(), schema.fields.size()); i++) {
        if (fields[i].attribute == InvalidAttrNumber || schema.fields[i].shape != Shape::value)
            continue;
        const ColumnChunk& column = group.columns[schema.fields[i].first_leaf];
        largest = largest == nullptr || column.decoded_size > largest->decoded_size ? &column : largest;
    }
    page_end_row_ = largest != nullptr ? 0 : group.rows;
    next_page_ = largest != nullptr ? largest->start : 0;
}

// A fault is left for the reader, which knows the row and the column, and meets any earlier error first.
void ParquetCutter::next_page() {
    PageHeader header;
    if (read_page_header(*file_, next_page_, header)) {
        next_page_ = header.end();
        page_end_row_ = std::min(page_end_row_ + (header.has_data() ? header.entries : 0), group_rows_);
    } else {
        file_->forget_fault();
        page_end_row_ = group_rows_;
    }
}

// As many whole pages as fit, or else an even share of one.
uint64 ParquetCutter::choose_end() {
    const uint64 limit = row_ + chunk_rows_;
    if (limit >= group_rows_)
        return group_rows_;
    uint64 end = row_;
    for (; page_end_row_ <= limit; next_page())
        end = std::max(end, page_end_row_);
    if (end > row_ + chunk_rows_ / 4)
        return end;
    const uint64 rows = page_end_row_ - row_;
    const uint64 shares = (rows + chunk_rows_ - 1) / chunk_rows_;
    return row_ + (rows + shares - 1) / shares;
}

Cutter::Step ParquetCutter::next(Chunk& chunk, bool /*hand_over*/) {
    while (row_ == group_rows_) {
        CHECK_FOR_INTERRUPTS();
        if (groups_left_ > 0)
            next_group();
        else if (!next_file())
            return Step::input_ended;
    }
    const uint64 end = choose_end();
    chunk = {.number = chunk_number_++,
             .line_before = line_before_group_ + row_,
             .row_group = group_,
             .line_before_group = line_before_group_,
             .rows = static_cast<uint32>(end - row_)};
    row_ = end;
    return Step::chunk_ready;
}

std::optional<Cutter::Reach> ParquetCutter::reach() const {
    Reach reach{std::max<std::size_t>(files_begun_, 1) - 1, earlier_bytes_};
    if (file_ != nullptr && file_->footer().rows > 0) {
        const double share = double(line_in_file(line_before_group_ + row_)) / double(file_->footer().rows);
        reach.bytes += static_cast<uint64>(share * double(plan_.stored_files[reach.file].source_size));
    }
    return reach;
}

} // namespace parallel_copy::parquet
