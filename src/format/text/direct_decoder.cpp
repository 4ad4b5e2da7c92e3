#include "format/text/direct_decoder.hpp"

extern "C" {
#include "catalog/pg_type.h"
}

namespace parallel_copy {
namespace {

// The text of a row that fits its page uncompressed is seldom longer.
constexpr std::size_t longest_direct_row = BLCKSZ;

} // namespace

DirectDecoder::DirectDecoder(const InputPlan& plan, TupleDesc columns, FieldSplitter& splitter,
                             types::Surroundings& surroundings)
    : plan_(plan), descriptor_(columns), splitter_(splitter), surroundings_(surroundings),
      columns_(make_span<Column>(columns->natts)), null_columns_(make_span<uint16>(columns->natts)),
      is_strict_(plan.tolerance.is_strict()) {
    if (!plan.tolerance.separators.are_standard())
        number_.reserve(longest_direct_row + 2 * input_padding);
}

void DirectDecoder::expect(std::span<const FieldColumn> fields, const ColumnDefaults& defaults) {
    fields_ = fields;
    passes_over_fields_ = false;
    is_possible_ = false;
    if (!splitter_.has_plain_markers() || fields.empty() || fields.size() >= no_field)
        return;

    std::fill(columns_.begin(), columns_.end(), Column{.field = no_field});
    std::size_t room = longest_direct_row + 4 * input_padding;
    for (const FieldColumn& field : fields) {
        passes_over_fields_ |= field.index < 0;
        if (field.index >= 0)
            columns_[field.index] = {.type = field.fast_type,
                                     .has_separators = field.has_separators,
                                     .field = static_cast<uint16>(&field - fields.data()),
                                     .typmod = field.typmod};
        room += scratch_overhead(field.fast_type, field.typmod);
    }

    for (int i = 0; i < descriptor_->natts; i++) {
        Form_pg_attribute attribute = TupleDescAttr(descriptor_, i);
        columns_[i].is_required = attribute->attnotnull;
        // Our decoders give short headers, which plain storage forbids.
        bool is_plain = attribute->attlen == -1 && attribute->attstorage == TYPSTORAGE_PLAIN;
        if (columns_[i].field == no_field ? defaults.has_default(attribute->attnum)
                                          : columns_[i].type == FastType::none || is_plain)
            return;
    }
    is_possible_ = room <= TupleData::room;
}

void DirectDecoder::begin(bool chunk_is_suitable, char* scratch) {
    scratch_ = scratch;
    begin_chunk(chunk_is_suitable && is_possible_);
}

// Whether the options accept the row's shape. Fields that no column reads may still hold faults and lines.
bool DirectDecoder::forgives(RowEnds row, char* scratch) {
    const Tolerance& tolerance = plan_.tolerance;
    const std::size_t expected = fields_.size();
    if ((tolerance.skip_blank_lines && plan_.dialect.is_blank(row.text)) ||
        (row.count < expected && !tolerance.pad_missing_fields) ||
        (row.count > expected &&
         !tolerance.forgives_surplus(row.count - expected, row.size_of(expected) == 0)))
        return false;

    for (std::size_t number = passes_over_fields_ ? 0 : expected; number < row.count; number++) {
        if (number >= expected || fields_[number].index < 0)
            splitter_.read_field(row, number, scratch);
    }
    return true;
}

[[gnu::always_inline]] inline bool DirectDecoder::decode(TupleData& data) {
    char* const scratch = scratch_;
    const RowEnds row = splitter_.peek_row();
    if (row.count == 0 || row.text.size() > longest_direct_row)
        return false;
    auto decline = [&] { return splitter_.unread_row(row), false; };
    if (is_strict_ ? row.count != fields_.size() : !forgives(row, scratch))
        return decline();

    char* out = data.start;
    uint16 infomask = 0;
    uint16* next_null = null_columns_.data();
    for (const Column& column : columns_) {
        Field field = column.field < row.count ? splitter_.read_field(row, column.field, scratch)
                                               : Field{nullptr, 0, Field::null};
        if (field.kind == Field::null) {
            if (column.is_required)
                return decline();
            *next_null++ = &column - columns_.data();
            continue;
        }
        if (unlikely(column.has_separators)) {
            std::size_t size =
                standardise_number(field.text, field.size, plan_.tolerance.separators, number_.data());
            if (size == misplaced_separator)
                return decline();
            field = {number_.data(), static_cast<uint32>(size), Field::value};
        }
        clear_padding(out);
        Datum value = 0;
        if (unlikely(!append_text(
                column.type, {surroundings_, column.typmod, field.text, field.size, out, value}, infomask)))
            return decline();
    }
    clear_padding(out);

    data.size = out - data.start;
    data.infomask = infomask;
    data.null_columns = {null_columns_.data(), next_null};
    if (unlikely(data.size > data.limit || splitter_.has_fault()))
        return decline();
    splitter_.pass_row(row);
    return true;
}

namespace {

struct PortableDecoder final : DirectDecoder {
    using DirectDecoder::DirectDecoder;
    bool try_row(TupleData& data) override { return decode(data); }
};

#ifdef __x86_64__
// The decoders gain from wider moves, and from shifts that take any register.
struct Avx2Decoder final : DirectDecoder {
    using DirectDecoder::DirectDecoder;
    [[gnu::target("avx2,bmi,bmi2,lzcnt,popcnt")]] bool try_row(TupleData& data) override {
        return decode(data);
    }
};
#endif

} // namespace

DirectDecoder* DirectDecoder::make_fastest(const InputPlan& plan, TupleDesc columns, FieldSplitter& splitter,
                                           types::Surroundings& surroundings) {
#ifdef __x86_64__
    if (plan.kernel != Kernel::scalar && kernel_supported(Kernel::avx2))
        return make<Avx2Decoder>(plan, columns, splitter, surroundings);
#endif
    return make<PortableDecoder>(plan, columns, splitter, surroundings);
}

} // namespace parallel_copy
