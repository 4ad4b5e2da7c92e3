#include "format/text/direct_decoder.hpp"

extern "C" {
#include "catalog/pg_type.h"
}

namespace parallel_copy {
namespace {

// The text of a row that fits its page uncompressed is seldom longer.
constexpr std::size_t longest_direct_row = BLCKSZ;

} // namespace

bool may_drop(const Field& field, Unnamed may_hold) {
    const std::string_view text = field.kind == Field::null ? "" : without_spaces(field.view());
    return may_hold == Unnamed::anything || text.empty() ||
           (may_hold == Unnamed::row_number && std::ranges::all_of(text, digits::is_digit));
}

DirectDecoder::DirectDecoder(TextTools& tools, types::Surroundings& surroundings)
    : tools_(tools), splitter_(tools.splitter), surroundings_(surroundings),
      columns_(make_span<Column>(tools.columns->natts - tools.plan.assignments.operands.size())),
      null_columns_(make_span<uint16>(columns_.size())), is_decoded_(make_span<bool>(columns_.size())),
      deferred_fields_(make_span<Field>(tools.plan.fields.size())) {}

void DirectDecoder::expect(std::span<const FieldColumn> fields, std::span<const FieldPlan> plans,
                           const ColumnDefaults& defaults) {
    fields_ = plans;
    passes_over_fields_ = false;
    is_possible_ = false;
    if (!splitter_.has_plain_markers() || fields.empty() || fields.size() >= no_field)
        return;

    std::fill(columns_.begin(), columns_.end(), Column{.field = no_field});
    deferred_numbers_.clear();
    operand_numbers_.clear();
    echoed_numbers_.clear();
    std::size_t room = longest_direct_row + 4 * input_padding;
    room += surroundings_.objects().empty() ? 0 : TOAST_TUPLE_THRESHOLD;
    for (const FieldColumn& field : fields) {
        const auto number = static_cast<uint16>(&field - fields.data());
        room += scratch_overhead(field.fast_type, field.typmod);
        passes_over_fields_ |= field.index < 0;
        if (field.index < 0)
            continue;
        if (field.index >= std::ssize(columns_)) {
            deferred_numbers_.push(number);
            operand_numbers_.push(number);
            continue;
        }
        const ValueRule& rule = tools_.respeller.rule(field.index);
        columns_[field.index] = {.type = field.fast_type,
                                 .needs_tidying = splitter_.needs_tidying(rule.kind),
                                 .field = number,
                                 .typmod = field.typmod,
                                 .rule = rule};
        if (field.fast_type == FastType::none)
            deferred_numbers_.push(number);
        else if (plans[number].echo != InvalidAttrNumber)
            echoed_numbers_.push(number);
    }

    defers_ = !deferred_numbers_.empty() || !echoed_numbers_.empty();
    leaves_gaps_ = defers_ || !tools_.plan.assignments.empty();
    for (int i = 0; i < std::ssize(columns_); i++) {
        Form_pg_attribute attribute = TupleDescAttr(tools_.columns, i);
        Column& column = columns_[i];
        is_decoded_[i] = column.type != FastType::none;
        column.is_required = attribute->attnotnull || (is_decoded_[i] && !passes_null(column.type));
        leaves_gaps_ |= attribute->attgenerated == ATTRIBUTE_GENERATED_STORED ||
                        (column.field == no_field && defaults.has_default(attribute->attnum));
        // Our decoders give short headers, which plain storage forbids.
        if (is_decoded_[i] && attribute->attlen == -1 && attribute->attstorage == TYPSTORAGE_PLAIN)
            return;
    }
    room += leaves_gaps_ ? TupleDraft::room_for_gaps : 0;
    is_possible_ = room <= TupleData::room && std::ranges::count(is_decoded_, true) > 0;
}

void DirectDecoder::begin(bool chunk_is_suitable, char* scratch) {
    scratch_ = scratch;
    begin_chunk(chunk_is_suitable && is_possible_);
}

// Whether the options accept the row's shape. Fields that no column reads may still hold faults and lines.
bool DirectDecoder::forgives(RowEnds row, char* scratch) {
    const std::size_t expected = fields_.size();
    if ((row.count < expected && !tools_.plan.tolerance.pad_missing_fields) ||
        (row.count > expected &&
         !splitter_.forgives_surplus(row.text, row.count - expected, row.size_of(expected) == 0)))
        return false;

    for (std::size_t number = passes_over_fields_ ? 0 : expected; number < row.count; number++) {
        if (number < expected && fields_[number].attribute != InvalidAttrNumber)
            continue;
        const Field field = splitter_.read_field(row, number, scratch, true);
        if (number < expected && !may_drop(field, fields_[number].may_hold))
            return false;
    }
    return true;
}

[[gnu::noinline]] DirectDecoder::Appended DirectDecoder::append_respelled(const Column& column,
                                                                          std::string_view text, char*& out,
                                                                          uint16& infomask, Datum& value) {
    const Respelled respelled = tools_.respeller.respell(column.rule.kind, text);
    if (respelled.kind != Respelled::Kind::text)
        return respelled.kind == Respelled::Kind::null ? Appended::null : Appended::nothing;
    clear_padding(out);
    if (!append_text(column.type,
                     {surroundings_, column.typmod, respelled.text.data(), respelled.text.size(), out, value},
                     infomask))
        return Appended::nothing;
    if (column.rule.sum >= 0)
        tools_.tally.note(column.rule.sum, column.type, value, respelled.text);
    return Appended::value;
}

// Returns whether the field is null. It is always tidied, as an input function may accept what a decoder of
// its kind would not.
template <bool tolerant>
[[gnu::always_inline]] inline bool DirectDecoder::defer(const RowEnds& row, std::size_t number,
                                                        char*& scratch) {
    Field& field = deferred_fields_[number] = {"", 0, Field::null};
    if (number < row.count) {
        field = splitter_.read_field(row, number, scratch, tolerant);
        scratch += row.size_of(number);
    }
    return field.kind == Field::null;
}

template <bool tolerant, bool drafts>
[[gnu::always_inline]] inline bool DirectDecoder::decode(TupleData& data, TupleDraft* draft) {
    char* scratch = scratch_;
    RowTally& tally = tools_.tally;
    const RowEnds row = splitter_.peek_row<tolerant>();
    if (row.count == 0 || row.text.size() > longest_direct_row)
        return false;
    auto decline = [&] { return tally.forget_row(), splitter_.unread_row(row), false; };
    if (tolerant &&
        (row.text.data() >= tools_.tail || (tally.may_be_no_row(row.text) && !tally.is_plain_row(row.text))))
        return false;
    if ((row.count != fields_.size() || (tolerant && passes_over_fields_)) &&
        !(tolerant && forgives(row, scratch)))
        return decline();

    surroundings_.limit_tuple(data.start + data.limit);
    char* out = data.start;
    uint16 infomask = 0;
    uint16* next_null = null_columns_.data();
    Datum* const values = drafts ? draft->values : nullptr;
    bool* const nulls = drafts ? draft->nulls : nullptr;
    std::size_t index = -1;
    for (const Column& column : columns_) {
        index++;
        if (drafts && column.type == FastType::none) {
            const bool seems_null = column.field != no_field && defer<tolerant>(row, column.field, scratch);
            out = draft->leave_gap(index, out, seems_null);
            continue;
        }
        const Field field = column.field < row.count ? splitter_.read_field(row, column.field, scratch,
                                                                            tolerant && column.needs_tidying)
                                                     : Field{nullptr, 0, Field::null};
        if constexpr (drafts)
            nulls[index] = false;
        if (field.kind != Field::null) {
            char* const start = out;
            const uint16 infomask_before = infomask;
            std::string_view text = field.view();
            Datum value = 0;
            clear_padding(out);
            if (likely((!tolerant || tools_.respeller.start(column.rule, text)) &&
                       append_text(column.type,
                                   {surroundings_, column.typmod, text.data(), text.size(), out, value},
                                   infomask))) {
                if (tolerant && column.rule.sum >= 0)
                    tally.note(column.rule.sum, column.type, value, text);
                if constexpr (drafts)
                    values[index] = value;
                continue;
            }
            if (!tolerant || !column.rule.is_respelled)
                return decline();
            // Copies, so that the loop's own can stay in registers.
            char* end = start;
            uint16 flags = infomask_before;
            Datum unlisted = 0;
            const Appended appended =
                append_respelled(column, field.view(), end, flags, drafts ? values[index] : unlisted);
            out = end;
            infomask = flags;
            if (appended == Appended::value)
                continue;
            if (appended == Appended::nothing)
                return decline();
        }
        if (column.is_required)
            return decline();
        if constexpr (drafts)
            nulls[index] = true;
        else
            *next_null++ = &column - columns_.data();
    }
    if (drafts && defers_) {
        for (const uint16 number : operand_numbers_)
            defer<tolerant>(row, number, scratch);
        splitter_.read_again([&] {
            for (const uint16 number : echoed_numbers_)
                defer<tolerant>(row, number, scratch);
        });
        after_deferred_fields_ = scratch;
    }
    clear_padding(out);
    data.size = out - data.start;
    data.infomask = infomask;
    data.null_columns = {null_columns_.data(), next_null};
    if (unlikely(data.size > data.limit || splitter_.has_fault()))
        return decline();
    splitter_.pass_row(row);
    if constexpr (drafts)
        draft->has_deferred_fields = defers_;
    if constexpr (tolerant) {
        tally.begin_row();
        if (!drafts || !defers_)
            tally.end_row();
    }
    return true;
}

namespace {

template <bool tolerant>
struct PortableDecoder final : DirectDecoder {
    using DirectDecoder::DirectDecoder;
    bool try_row(TupleData& data) override { return decode<tolerant, false>(data, nullptr); }
    bool try_draft(TupleDraft& draft) override { return decode<tolerant, true>(draft.data, &draft); }
};

#ifdef __x86_64__
// The decoders gain from wider moves, and from shifts that take any register.
template <bool tolerant>
struct Avx2Decoder final : DirectDecoder {
    using DirectDecoder::DirectDecoder;
    [[gnu::target("avx2,bmi,bmi2,lzcnt,popcnt")]] bool try_row(TupleData& data) override {
        return decode<tolerant, false>(data, nullptr);
    }
    [[gnu::target("avx2,bmi,bmi2,lzcnt,popcnt")]] bool try_draft(TupleDraft& draft) override {
        return decode<tolerant, true>(draft.data, &draft);
    }
};
#endif

template <bool tolerant>
DirectDecoder* make_for_processor(TextTools& tools, types::Surroundings& surroundings) {
#ifdef __x86_64__
    if (tools.plan.kernel != Kernel::scalar && kernel_supported(Kernel::avx2))
        return make<Avx2Decoder<tolerant>>(tools, surroundings);
#endif
    return make<PortableDecoder<tolerant>>(tools, surroundings);
}

} // namespace

DirectDecoder* DirectDecoder::make_fastest(TextTools& tools, types::Surroundings& surroundings) {
    return (tools.plan.is_strict() ? make_for_processor<false> : make_for_processor<true>)(tools,
                                                                                           surroundings);
}

} // namespace parallel_copy
