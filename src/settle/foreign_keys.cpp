#include "settle/foreign_keys.hpp"

#include "model/progress.hpp"

extern "C" {
#include "access/table.h"
#include "utils/datum.h"
}

namespace parallel_copy {
namespace {

std::size_t bytes_for_each_set(const Route& route) {
    constexpr std::size_t total = std::size_t{16} * 1024 * 1024;
    return total / std::max<std::size_t>(route.key_set_count, 1);
}

TupleDesc describe_key(Oid table_id, const ForeignKeyPlan& key) {
    Relation table = table_open(table_id, NoLock);
    TupleDesc columns = CreateTemplateTupleDesc(key.column_count);
    for (AttrNumber i = 1; i <= key.column_count; i++) {
        // With its type's collation, as a parameter has, so that the parent's column decides.
        Oid type = TupleDescAttr(RelationGetDescr(table), key.columns[i - 1] - 1)->atttypid;
        TupleDescInitEntry(columns, i, psprintf("c%d", i), type, -1, 0);
    }
    table_close(table, NoLock);
    return columns;
}

Tuplestorestate* begin_keys() {
    return tuplestore_begin_heap(false, false, work_mem);
}

void put_key(Tuplestorestate* keys, TupleDesc columns, std::span<const char> key) {
    std::array<Datum, INDEX_MAX_KEYS> values{};
    std::array<bool, INDEX_MAX_KEYS> nulls{};
    char* next = const_cast<char*>(key.data());
    for (int i = 0; i < columns->natts; i++)
        values[i] = datumRestore(&next, &nulls[i]);
    tuplestore_putvalues(keys, columns, values.data(), nulls.data());
}

} // namespace

KeyReporter::KeyReporter(const Route& route, Outbox& leader)
    : route_(route), leader_(leader), sent_(make_span<KeySet*>(route_.key_set_count)) {
    for (KeySet*& set : sent_)
        set = make<KeySet>(bytes_for_each_set(route));
}

void KeyReporter::add(const LeafPlan& leaf, TupleTableSlot* row) {
    for (const ForeignKeyPlan& key : route_.foreign_keys_of(leaf)) {
        if (serialize_foreign_key(row, key, key_) && sent_[key.key_set]->insert(key_.span()))
            leader_.send(Message::foreign_key, bytes_of(key.key_set), key_.span());
    }
}

ForeignKeyCheck::ForeignKeyCheck(const Route& route)
    : set_bytes_(bytes_for_each_set(route)), sets_(make_span<Set*>(route.key_set_count)) {
    for (const LeafPlan& leaf : route.leaves) {
        for (const ForeignKeyPlan& key : route.foreign_keys_of(leaf)) {
            if (sets_[key.key_set] != nullptr)
                continue;
            TupleDesc columns = describe_key(leaf.relation, key);
            sets_[key.key_set] =
                make<Set>(Set{columns, ParentQuery(key.constraint, columns), KeySet(set_bytes_)});
        }
    }
}

void ForeignKeyCheck::add_key(std::span<const char> message) {
    Set& set = *sets_[values_in<uint32>(message)[0]];
    std::span<const char> key = message.subspan(sizeof(uint32));
    if (!set.seen.insert(key))
        return;
    if (set.distinct == nullptr) {
        MemoryContext outer = MemoryContextSwitchTo(context_);
        set.distinct = begin_keys();
        MemoryContextSwitchTo(outer);
    }
    put_key(set.distinct, set.columns, key);
}

void ForeignKeyCheck::look_up_parents() {
    for (Set*& set : sets_) {
        progress::set_work(&set - sets_.data(), sets_.size());
        if (set->distinct != nullptr)
            with_queries(
                [&] { keep_missing(*set, set->query.find_missing(std::exchange(set->distinct, nullptr))); });
    }
}

void ForeignKeyCheck::keep_missing(Set& set, std::span<HeapTuple> keys) {
    if (keys.empty())
        return;
    if (set.missing == nullptr) {
        MemoryContext outer = MemoryContextSwitchTo(context_);
        set.missing = make<KeySet>(set_bytes_);
        MemoryContextSwitchTo(outer);
    }

    std::array<AttrNumber, INDEX_MAX_KEYS> columns{};
    std::iota(columns.begin(), columns.end(), 1);
    TupleTableSlot* slot = MakeSingleTupleTableSlot(set.columns, &TTSOpsHeapTuple);
    for (HeapTuple row : keys) {
        serialize_key(ExecStoreHeapTuple(row, slot, false), std::span(columns).first(set.columns->natts),
                      key_);
        set.missing->insert(key_.span());
    }
    ExecDropSingleTupleTableSlot(slot);
    set.missing_is_partial |= keys.size() == ParentQuery::max_missing || set.missing->has_forgotten();
}

bool ForeignKeyCheck::may_lack_parent(const ForeignKeyPlan& key, TupleTableSlot* row) {
    const Set& set = *sets_[key.key_set];
    return set.missing != nullptr && serialize_foreign_key(row, key, key_) &&
           (set.missing_is_partial || set.missing->contains(key_.span()));
}

bool ForeignKeyCheck::lacks_parent(const ForeignKeyPlan& key, TupleTableSlot* row) {
    Set& set = *sets_[key.key_set];
    if (!may_lack_parent(key, row))
        return false;
    bool lacks = set.missing->contains(key_.span());
    if (!lacks) {
        with_queries([&] {
            Tuplestorestate* keys = begin_keys();
            put_key(keys, set.columns, key_.span());
            lacks = !set.query.find_missing(keys).empty();
        });
    }
    return lacks;
}

} // namespace parallel_copy
