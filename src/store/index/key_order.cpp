#include "store/index/key_order.hpp"

#include "pure/base/digits.hpp"
#include "server/versions/btree.hpp"

extern "C" {
#include "catalog/pg_type.h"
#include "port/pg_bswap.h"
#include "utils/fmgroids.h"
}

namespace parallel_copy {
namespace {

constexpr uint64 sign_bit = uint64{1} << 63;

uint64 leading_bytes(Datum text) {
    const char* value = DatumGetPointer(text);
    uint64 bytes = 0;
    if (!VARATT_IS_EXTERNAL(value) && !VARATT_IS_COMPRESSED(value))
        std::memcpy(&bytes, VARDATA_ANY(value),
                    std::min<std::size_t>(VARSIZE_ANY_EXHDR(value), sizeof(bytes)));
    return pg_ntoh64(bytes);
}

// A stable radix sort, over the digits in which the prefixes differ.
void sort_by_prefix(std::span<SortKey> keys, Array<SortKey>& scratch) {
    constexpr int digit_bits = 11;
    constexpr uint64 digit_mask = (1 << digit_bits) - 1;

    uint64 differing = 0;
    bool sorted = true;
    for (std::size_t i = 1; i < keys.size(); i++) {
        differing |= keys[i].prefix ^ keys[0].prefix;
        sorted &= keys[i - 1].prefix <= keys[i].prefix;
    }
    if (sorted)
        return;
    if (keys.size() <= digit_mask / 4) {
        std::sort(keys.begin(), keys.end(),
                  [](const SortKey& a, const SortKey& b) { return a.prefix < b.prefix; });
        return;
    }

    scratch.resize(keys.size());
    std::span<SortKey> from = keys;
    std::span<SortKey> to = scratch.span();
    while (differing != 0) {
        CHECK_FOR_INTERRUPTS();
        int shift = std::countr_zero(differing);
        differing &= ~(digit_mask << shift);

        std::array<std::size_t, digit_mask + 1> starts{};
        for (const SortKey& key : from)
            starts[key.prefix >> shift & digit_mask]++;
        std::size_t start = 0;
        for (std::size_t& count : starts)
            start += std::exchange(count, start);
        for (const SortKey& key : from)
            to[starts[key.prefix >> shift & digit_mask]++] = key;
        std::swap(from, to);
    }
    if (from.data() != keys.data())
        std::copy(from.begin(), from.end(), keys.begin());
}

} // namespace

KeyOrder::KeyOrder(Relation index, bool is_unique)
    : index_(index), unique_(is_unique),
      columns_(make_span<SortSupportData>(IndexRelationGetNumberOfKeyAttributes(index))),
      abbreviated_(make_span<SortSupportData>(1).data()) {
    for (int i = 0; i < std::ssize(columns_); i++)
        prepare_column(i, false, &columns_[i]);
    integer_columns_ = find_integer_columns();
    prepare_column(0, true, abbreviated_);
    prefix_ = choose_prefix();
    prefix_is_whole_key_ =
        prefix_decides() && columns_.size() == 1 && abbreviated_->abbrev_converter == nullptr;
}

void KeyOrder::prepare_column(int column, bool abbreviate, SortSupport support) const {
    int16 options = index_->rd_indoption[column];
    support->ssup_cxt = CurrentMemoryContext;
    support->ssup_collation = index_->rd_indcollation[column];
    support->ssup_nulls_first = (options & INDOPTION_NULLS_FIRST) != 0;
    support->ssup_attno = static_cast<AttrNumber>(column + 1);
    support->abbreviate = abbreviate;
    versions::prepare_index_sort(index_, (options & INDOPTION_DESC) != 0, support);
}

std::span<const KeyOrder::IntegerColumn> KeyOrder::find_integer_columns() const {
    Array<IntegerColumn> found;
    std::size_t offset = sizeof(IndexTupleData);
    for (const SortSupportData& column : columns_) {
        const FormData_pg_attribute& type = *TupleDescAttr(RelationGetDescr(index_), column.ssup_attno - 1);
        const bool is_wide = column.comparator == ssup_datum_signed_cmp;
        if (!type.attbyval || type.attlen != (is_wide ? 8 : 4) ||
            (!is_wide && column.comparator != ssup_datum_int32_cmp))
            return {};
        offset = att_align_nominal(offset, type.attalign);
        found.push({static_cast<uint16>(offset), is_wide, column.ssup_reverse});
        offset += type.attlen;
    }
    return found.span();
}

KeyOrder::Prefix KeyOrder::choose_prefix() const {
    auto* comparator = abbreviated_->comparator;
    Oid sort_support = index_getprocid(index_, 1, BTSORTSUPPORT_PROC);
    if (comparator == ssup_datum_unsigned_cmp)
        return Prefix::unsigned_datum;
    if (comparator == ssup_datum_signed_cmp || comparator == ssup_datum_int32_cmp ||
        sort_support == F_BTINT2SORTSUPPORT)
        return Prefix::signed_datum;
    if (sort_support == F_NUMERIC_SORTSUPPORT && abbreviated_->abbrev_converter != nullptr)
        return Prefix::negated_signed_datum;
    Oid type = index_->rd_opcintype[0];
    return type == TEXTOID || type == BPCHAROID ? Prefix::text_hint : Prefix::none;
}

uint64 KeyOrder::prefix_of(Datum value, bool null) const {
    if (prefix_ == Prefix::none)
        return 0;
    if (null)
        return abbreviated_->ssup_nulls_first ? 0 : UINT64_MAX;

    uint64 prefix = value;
    if (prefix_is_hint())
        prefix = leading_bytes(value);
    else if (abbreviated_->abbrev_converter != nullptr)
        prefix = abbreviated_->abbrev_converter(value, abbreviated_);

    // The upper half of a narrow datum is not defined.
    if (abbreviated_->comparator == ssup_datum_int32_cmp)
        prefix = static_cast<uint32>(prefix) ^ (sign_bit >> 32);
    else if (prefix_ == Prefix::signed_datum && index_->rd_opcintype[0] == INT2OID)
        prefix = static_cast<uint16>(prefix) ^ (sign_bit >> 48);
    else if (prefix_ == Prefix::signed_datum)
        prefix ^= sign_bit;
    else if (prefix_ == Prefix::negated_signed_datum)
        prefix ^= ~sign_bit;
    return abbreviated_->ssup_reverse ? ~prefix : prefix;
}

bool KeyOrder::must_be_unique(IndexTuple tuple) const {
    if (!unique_ || !IndexTupleHasNulls(tuple) || index_->rd_index->indnullsnotdistinct)
        return unique_;
    for (const SortSupportData& column : columns_) {
        bool null = false;
        (void)index_getattr(tuple, column.ssup_attno, RelationGetDescr(index_), &null);
        if (null)
            return false;
    }
    return true;
}

int KeyOrder::compare_columns(IndexTuple a, IndexTuple b) const {
    if (!integer_columns_.empty() && !IndexTupleHasNulls(a) && !IndexTupleHasNulls(b)) {
        for (const IntegerColumn& column : integer_columns_) {
            const auto value_in = [&](IndexTuple tuple) -> int64 {
                const char* place = reinterpret_cast<const char*>(tuple) + column.offset;
                return column.is_wide ? digits::load<int64>(place) : digits::load<int32>(place);
            };
            if (value_in(a) != value_in(b))
                return (value_in(a) < value_in(b)) != column.is_reversed ? -1 : 1;
        }
        return 0;
    }
    TupleDesc descriptor = RelationGetDescr(index_);
    for (SortSupportData& column : columns_) {
        bool a_null = false;
        bool b_null = false;
        Datum a_value = index_getattr(a, column.ssup_attno, descriptor, &a_null);
        Datum b_value = index_getattr(b, column.ssup_attno, descriptor, &b_null);
        if (int order = ApplySortComparator(a_value, a_null, b_value, b_null, &column))
            return order;
    }
    return 0;
}

int KeyOrder::compare_tuples(const SortKey& a, const SortKey& b) const {
    // Nulls share their prefix with the least or greatest value.
    bool known_equal = prefix_is_whole_key_ && a.prefix != 0 && a.prefix != UINT64_MAX;
    if (int order = known_equal ? 0 : compare_columns(a.tuple, b.tuple))
        return order;
    if (must_be_unique(a.tuple))
        return a.line() < b.line() ? -1 : a.line() > b.line();
    return ItemPointerCompare(&a.tuple->t_tid, &b.tuple->t_tid);
}

bool KeyOrder::is_sorted(std::span<const SortKey> keys) const {
    for (std::size_t i = 1; i < keys.size(); i++) {
        CHECK_FOR_INTERRUPTS();
        prefetch_ahead(keys, i);
        if (compare_tuples(keys[i - 1], keys[i]) > 0)
            return false;
    }
    return true;
}

void KeyOrder::sort_by_comparing(std::span<SortKey> keys) const {
    auto comparator = [](const void* a, const void* b, void* order) {
        return static_cast<const KeyOrder*>(order)->compare_tuples(*static_cast<const SortKey*>(a),
                                                                   *static_cast<const SortKey*>(b));
    };
    qsort_interruptible(keys.data(), keys.size(), sizeof(SortKey), comparator, const_cast<KeyOrder*>(this));
}

void KeyOrder::sort(std::span<SortKey> keys, Array<SortKey>& scratch) const {
    sort_by_prefix(keys, scratch);
    for (std::size_t first = 0, end = 0; first < keys.size(); first = end) {
        while (end < keys.size() && keys[end].prefix == keys[first].prefix)
            end++;
        if (end - first > 1)
            sort_by_comparing(keys.subspan(first, end - first));
    }
    if (prefix_is_hint() && !is_sorted(keys))
        sort_by_comparing(keys);
}

} // namespace parallel_copy
