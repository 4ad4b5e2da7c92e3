#include "format/parquet/parquet_reader.hpp"

extern "C" {
#include "utils/lsyscache.h"
}

namespace parallel_copy::parquet {
namespace {

// A block's cells should stay in the processor's nearest cache.
std::size_t block_size_for(std::size_t columns) {
    constexpr std::size_t cells = 1536;
    constexpr std::size_t least_rows = 16;
    return std::clamp(cells / std::max<std::size_t>(columns, 1), least_rows, max_batch_size);
}

// Only these need the units of durations, which come last in a footer.
bool has_intervals(TupleDesc columns) {
    for (int i = 0; i < columns->natts; i++) {
        Oid type = TupleDescAttr(columns, i)->atttypid;
        for (; OidIsValid(type); type = get_element_type(type)) {
            type = getBaseType(type);
            if (type == INTERVALOID)
                return true;
        }
    }
    return false;
}

char* aligned(char* place, uintptr_t mask) {
    return reinterpret_cast<char*>((reinterpret_cast<uintptr_t>(place) + mask) & ~mask);
}

} // namespace

ParquetReader::ParquetReader(const ReaderContext& context)
    : RowReader(context), tools_(surroundings_, context.types_may_change), width_(descriptor_->natts),
      block_size_(block_size_for(width_)), cells_(make_span<Cell>(block_size_ * width_)),
      layouts_(make_span<Layout>(width_)), null_columns_(make_span<uint16>(width_)),
      is_given_(make_span<bool>(width_)) {
    const Guesses& guesses = plan_.checks.guesses;
    tools_.doubts_date_order = guesses.is_open(Question::has_day_first) && !guesses.date_style_is_chosen;
}

template <class Work>
void ParquetReader::each_field(Work work) {
    for (FlatField* field : flat_) {
        point_at(field->index);
        work(*field);
    }
    for (NestedField* field : nested_) {
        point_at(field->index);
        work(*field);
    }
    position_.column = nullptr;
}

void ParquetReader::open_file(std::size_t number) {
    if (file_ != nullptr)
        std::exchange(file_, nullptr)->close();
    tools_.forget_functions();
    flat_.clear();
    nested_.clear();
    file_ =
        ParquetFile::open(plan_, number, has_intervals(descriptor_) ? Extent::all : Extent::schema, memory_);
    file_number_ = number;
    group_ = 0;
    const std::span<const Node> nodes = file_->schema().fields;
    file_->check(nodes.size() >= columns_.size() || file_->fail("It changed during the load."));

    MemoryContext outer = MemoryContextSwitchTo(file_->memory());
    for (std::size_t i = 0; i < fields_.size(); i++) {
        plan_.assignments.each_use_of(fields_[i], [&](AttrNumber use) {
            file_->check(nodes[i].problem == nullptr || file_->fail(nodes[i].problem));
            Form_pg_attribute column = TupleDescAttr(descriptor_, use - 1);
            if (nodes[i].shape == Shape::value)
                flat_.push(make<FlatField>(*file_, tools_, nodes[i], column, block_size_));
            else
                nested_.push(make<NestedField>(*file_, tools_, nodes[i], column, block_size_));
        });
    }
    MemoryContextSwitchTo(outer);
    plan_direct_rows();
}

void ParquetReader::plan_direct_rows() {
    std::ranges::fill(cells_, null_cell());
    // Operands have cells, and no place in a tuple.
    can_be_direct_ =
        nested_.empty() && plan_.assignments.operands.empty() &&
        std::ranges::none_of(flat_, [](FlatField* field) { return field->target().has_checks(); });
    leaves_gaps_ = false;
    for (std::size_t i = 0; i < width_; i++) {
        Form_pg_attribute column = TupleDescAttr(descriptor_, static_cast<int>(i));
        const bool is_given = std::ranges::count(fields_, column->attnum, &FieldPlan::attribute) > 0;
        // Plain storage forbids short headers.
        const bool is_plain = column->attlen < 0 && column->attstorage == TYPSTORAGE_PLAIN;
        can_be_direct_ &= !is_given || !is_plain;
        leaves_gaps_ |= column->attgenerated == ATTRIBUTE_GENERATED_STORED ||
                        (!is_given && defaults_.has_default(column->attnum));
        is_given_[i] = is_given;
        layouts_[i] = {column->attbyval || !is_given ? Layout::Kind::by_value
                       : column->attlen < 0          ? Layout::Kind::varlena
                                                     : Layout::Kind::fixed_size,
                       static_cast<uint8>(att_align_nominal(1, column->attalign) - 1), column->attnotnull};
    }
}

void ParquetReader::begin_group(uint64 offset) {
    group_ = offset;
    const RowGroup& group = file_->row_group_at(offset);
    each_field([&]<class Field>(Field& field) {
        if constexpr (std::is_same_v<Field, FlatField>)
            file_->check(field.reader().begin(group.columns[field.leaf], group.rows));
        else
            file_->check(field.assembler().begin(group));
    });
}

void ParquetReader::begin(const Chunk& chunk, const char* data) {
    prepare_for(chunk, data);
    position_.move_to(chunk.line_before + 1);
    const std::size_t number = file_of_line(chunk.line_before);
    if (std::exchange(is_in_file_, true) || file_ == nullptr || number != file_number_)
        open_file(number);
    if (chunk.row_group != group_)
        begin_group(chunk.row_group);
    const uint64 row = chunk.line_before - chunk.line_before_group;
    each_field([&]<class Field>(Field& field) {
        if constexpr (std::is_same_v<Field, FlatField>)
            file_->check(field.reader().seek(row));
        else
            file_->check(field.assembler().seek(row));
    });
    is_in_file_ = false;
    position_.move_to(chunk.line_before);
    unread_rows_ = chunk.rows;
    block_rows_ = row_ = 0;
    begin_chunk(can_be_direct_);
}

// A block ends where any of its pages does, so that its cells can point into them.
void ParquetReader::read_block() {
    const uint64 line = position_.line;
    position_.move_to(line + 1);
    is_in_file_ = true;
    std::size_t rows = std::min(unread_rows_, block_size_);
    for (FlatField* field : flat_) {
        point_at(field->index);
        rows = std::min(rows, field->reader().available());
        file_->check(rows > 0);
    }
    block_memory_.reset(Arena::block_size);
    for (FlatField* field : flat_) {
        point_at(field->index);
        field->read_block(rows, &cells_[field->index], width_, block_memory_);
    }
    is_in_file_ = false;
    position_.move_to(line);
    unread_rows_ -= rows;
    block_rows_ = rows;
    row_ = 0;
}

Decoded ParquetReader::read_row(Datum* values, bool* nulls) {
    if (row_ == block_rows_)
        read_block();
    position_.move_to(position_.line + 1);
    const std::size_t row = row_++;
    // Every field gets past the row before any value can fail.
    is_in_file_ = true;
    for (NestedField* field : nested_) {
        point_at(field->index);
        field->read_row();
    }
    is_in_file_ = false;

    const Cell* cells = &cells_[row * width_];
    each_field([&]<class Field>(Field& field) {
        Datum& value = values[field.index];
        bool& is_null = nulls[field.index];
        if constexpr (std::is_same_v<Field, FlatField>) {
            is_null = cells[field.index].size == 0;
            value = is_null ? 0 : field.datum_of(cells[field.index], row);
            field.target().check(value, is_null);
        } else {
            field.convert_row(value, is_null);
        }
    });
    return Decoded::row;
}

Decoded ParquetReader::rehearse_row(Datum* values, bool* nulls) {
    if (policy_.survives_bad_values())
        return read_row(values, nulls);
    position_.move_to(position_.line + 1);
    return Decoded::row;
}

bool ParquetReader::abandon_row() {
    if (tools_.has_asked)
        return false;
    tools_.forget_functions();
    return !is_in_file_;
}

// A null is written like any short value, and takes no room. That spares a branch which follows no pattern.
template <bool drafts>
[[gnu::always_inline]] inline bool ParquetReader::form_row(TupleData& data, TupleDraft* draft) {
    constexpr std::size_t short_copy = 32;
    if (unlikely(row_ == block_rows_))
        read_block();
    const Cell* cells = &cells_[row_ * width_];
    const std::span<const Layout> layouts = layouts_;
    const char* const limit = data.start + data.limit;
    char* out = data.start;
    uint16* next_null = null_columns_.data();
    uint32 value_sizes = 0;
    uint32 varlena_sizes = 0;
    bool lacks_value = false;
    for (std::size_t i = 0; i < layouts.size(); i++) {
        if (drafts && !is_given_[i]) {
            out = draft->leave_gap(i, out, false);
            continue;
        }
        const Layout& layout = layouts[i];
        const Cell cell = cells[i];
        const bool is_null = cell.size == 0;
        auto list = [&](Datum value) {
            if constexpr (drafts) {
                draft->values[i] = value;
                draft->nulls[i] = is_null;
            }
        };
        if constexpr (!drafts) {
            *next_null = i;
            next_null += is_null;
        }
        lacks_value |= is_null & layout.is_required;
        clear_padding(out);
        if (layout.kind == Layout::Kind::by_value) {
            out = aligned(out, layout.alignment_mask & (uintptr_t{is_null} - 1));
            std::memcpy(out, &cell.word, sizeof(cell.word));
            list(cell.word);
            value_sizes |= cell.size;
            out += cell.size % (2 * sizeof(Datum));
            continue;
        }
        if (unlikely(cell.size > limit - out))
            return false;
        if (layout.kind == Layout::Kind::fixed_size) {
            out = aligned(out, is_null ? 0 : layout.alignment_mask);
            std::memcpy(out, cell.data(), cell.size);
            list(PointerGetDatum(out));
            out += cell.size;
            continue;
        }
        varlena_sizes |= cell.size;
        if (likely(cell.size <= VARATT_SHORT_MAX)) {
            list(PointerGetDatum(out));
            SET_VARSIZE_SHORT(out, cell.size);
            std::memcpy(out + VARHDRSZ_SHORT, cell.data(), short_copy);
            for (std::size_t done = short_copy; done + VARHDRSZ_SHORT < cell.size; done += short_copy)
                std::memcpy(out + VARHDRSZ_SHORT + done, cell.data() + done, short_copy);
            out += cell.size;
        } else {
            const std::size_t size = cell.size - VARHDRSZ_SHORT;
            out = aligned(out, layout.alignment_mask);
            list(PointerGetDatum(out));
            SET_VARSIZE(out, VARHDRSZ + size);
            std::memcpy(out + VARHDRSZ, cell.data(), size);
            out += VARHDRSZ + size;
        }
    }
    if (unlikely(out > limit || lacks_value || value_sizes == unconverted))
        return false;
    clear_padding(out);

    data.size = out - data.start;
    data.infomask = varlena_sizes != 0 ? HEAP_HASVARWIDTH : 0;
    data.null_columns = {null_columns_.data(), next_null};
    row_++;
    position_.line++;
    return true;
}

bool ParquetReader::try_row(TupleData& data) {
    return form_row<false>(data, nullptr);
}

bool ParquetReader::try_draft(TupleDraft& draft) {
    return form_row<true>(draft.data, &draft);
}

} // namespace parallel_copy::parquet
