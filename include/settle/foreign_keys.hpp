// Looks up the distinct values of each foreign key in one query, which locks the parents as the server's
// trigger would. A row whose parent is there needs no trigger. Any other gets the server's trigger, which
// reports the violation or, if the constraint is deferred, looks again at the commit.
#pragma once

#include "exchange/messages.hpp"
#include "model/route.hpp"
#include "settle/key_set.hpp"
#include "settle/parent_query.hpp"

namespace parallel_copy {

// In each process that loads rows: sends the leader the keys that it has not sent lately.
class KeyReporter {
public:
    KeyReporter(const Route& route, Outbox& leader);
    void add(const LeafPlan& leaf, TupleTableSlot* row);

private:
    const Route& route_;
    Outbox& leader_;
    std::span<KeySet*> sent_;
    Array<char> key_;
};

class ForeignKeyCheck {
public:
    explicit ForeignKeyCheck(const Route& route);

    void add_key(std::span<const char> message);

    // For the keys since the last call. Rows that may be each other's parents must all be stored and indexed.
    void look_up_parents();

    bool all_parents_found(const ForeignKeyPlan& key) const { return sets_[key.key_set]->missing == nullptr; }
    // False means that the parent is there. The second is exact, at the cost of a query if very many are
    // missing.
    bool may_lack_parent(const ForeignKeyPlan& key, TupleTableSlot* row);
    bool lacks_parent(const ForeignKeyPlan& key, TupleTableSlot* row);

private:
    struct Set {
        TupleDesc columns;
        ParentQuery query;
        KeySet seen;
        Tuplestorestate* distinct = nullptr;
        KeySet* missing = nullptr;
        bool missing_is_partial = false;
    };

    void keep_missing(Set& set, std::span<HeapTuple> keys);

    std::size_t set_bytes_;
    MemoryContext context_ = CurrentMemoryContext;
    std::span<Set*> sets_;
    Array<char> key_;
};

} // namespace parallel_copy
