#include "format/text/direct_decoder.hpp"

extern "C" {
#include "catalog/pg_type.h"
}

namespace parallel_copy {
namespace {

// The text of a row that fits its page uncompressed is seldom longer.
constexpr std::size_t longest_direct_row = BLCKSZ;

// Each of these types is aligned to its size.
template <class Stored>
[[gnu::always_inline]] inline void append_by_value(char*& out, Datum value) {
    auto stored = static_cast<Stored>(value);
    out = reinterpret_cast<char*>(TYPEALIGN(sizeof(stored), out));
    std::memcpy(out, &stored, sizeof(stored));
    out += sizeof(stored);
}

static_assert(ALIGNOF_SHORT == sizeof(int16) && ALIGNOF_INT == sizeof(int32) &&
              ALIGNOF_DOUBLE == sizeof(int64));

} // namespace

DirectDecoder::DirectDecoder(const LoadPlan& plan, TupleDesc columns, FieldSplitter& splitter,
                             FastValues& fast)
    : plan_(plan), descriptor_(columns), splitter_(splitter), fast_(fast),
      columns_(make_span<Column>(columns->natts)), null_columns_(make_span<uint16>(columns->natts)),
      is_strict_(plan.tolerance.is_strict()) {
#ifdef __x86_64__
    if (plan.kernel != Kernel::scalar && kernel_supported(Kernel::avx2))
        decode_ = &DirectDecoder::decode_with_avx2;
#endif
    if (!plan.tolerance.separators.are_standard())
        number_.reserve(longest_direct_row + 2 * input_padding);
}

void DirectDecoder::expect(std::span<const FieldColumn> fields, const ColumnDefaults& defaults) {
    fields_ = fields;
    passes_over_fields_ = false;
    is_possible_ = false;
    if (plan_.dialect.format == Format::binary || !splitter_.has_plain_markers() || fields.empty() ||
        fields.size() >= no_field)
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
        // FastValues gives short headers, which plain storage forbids.
        bool is_plain = attribute->attlen == -1 && attribute->attstorage == TYPSTORAGE_PLAIN;
        if (columns_[i].field == no_field ? defaults.has_default(attribute->attnum)
                                          : columns_[i].type == FastType::none || is_plain)
            return;
    }
    is_possible_ = room <= TupleData::room;
}

void DirectDecoder::begin(bool chunk_is_suitable) {
    credit_ = chunk_is_suitable && is_possible_ ? first_credit : 0;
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

// FastValues builds other values just as a tuple holds them.
[[gnu::always_inline]] inline bool DirectDecoder::store(const Column& column, const Field& field, char*& out,
                                                        uint16& infomask) {
    Datum value = 0;
    auto read = [&](FastType type) __attribute__((always_inline)) {
        return fast_.from_text(type, column.typmod, field.text, field.size, out, value);
    };
    auto by_value = [&](FastType type, auto stored) __attribute__((always_inline)) {
        bool done = read(type);
        append_by_value<decltype(stored)>(out, value);
        return done;
    };
    auto varlena = [&](FastType type) __attribute__((always_inline)) {
        infomask = HEAP_HASVARWIDTH;
        return read(type);
    };

    switch (column.type) {
    case FastType::boolean:
        return by_value(FastType::boolean, int8{});
    case FastType::smallint:
        return by_value(FastType::smallint, int16{});
    case FastType::integer:
        return by_value(FastType::integer, int32{});
    case FastType::real:
        return by_value(FastType::real, int32{});
    case FastType::date:
        return by_value(FastType::date, int32{});
    case FastType::bigint:
        return by_value(FastType::bigint, int64{});
    case FastType::double_precision:
        return by_value(FastType::double_precision, int64{});
    case FastType::timestamp:
        return by_value(FastType::timestamp, int64{});
    case FastType::timestamptz:
        return by_value(FastType::timestamptz, int64{});
    case FastType::uuid:
        return read(FastType::uuid);
    case FastType::numeric:
        return varlena(FastType::numeric);
    case FastType::text:
        return varlena(FastType::text);
    case FastType::varchar:
        return varlena(FastType::varchar);
    case FastType::bpchar:
        return varlena(FastType::bpchar);
    case FastType::bytea:
    case FastType::none:
        break;
    }
    return false;
}

[[gnu::always_inline]] inline bool DirectDecoder::decode(TupleData& data, char* scratch) {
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
        if (unlikely(!store(column, field, out, infomask)))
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

bool DirectDecoder::decode_portably(TupleData& data, char* scratch) {
    return decode(data, scratch);
}

#ifdef __x86_64__
// The decoders gain from wider moves, and from shifts that take any register.
[[gnu::target("avx2,bmi,bmi2,lzcnt,popcnt")]] bool DirectDecoder::decode_with_avx2(TupleData& data,
                                                                                   char* scratch) {
    return decode(data, scratch);
}
#endif

} // namespace parallel_copy
