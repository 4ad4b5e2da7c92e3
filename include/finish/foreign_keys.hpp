// Looks up the distinct values of each foreign key in one query, which locks the parents as the server's
// trigger would. A row whose parent is there needs no trigger. Any other gets the server's trigger, which
// reports the violation or, if the constraint is deferred, looks again at the commit.
#pragma once

#include "exchange/exchange.hpp"
#include "finish/key_set.hpp"

extern "C" {
#include "utils/tuplestore.h"
}

namespace parallel_copy {

// In each process that loads rows: sends the leader the keys that it has not sent lately.
class KeyReporter {
public:
    KeyReporter(const Exchange& exchange, MessageSink& leader);
    void add(const LeafPlan& leaf, TupleTableSlot* row);

private:
    const LoadPlan& plan_;
    MessageSink& leader_;
    std::span<KeySet*> sent_;
    Array<char> key_;
};

class ForeignKeyCheck {
public:
    explicit ForeignKeyCheck(const Exchange& exchange);

    void add_key(std::span<const char> message);

    // Call when all rows are stored and indexed, since they may be each other's parents.
    void look_up_parents();

    bool all_parents_found(const ForeignKeyPlan& key) const { return sets_[key.key_set]->missing == nullptr; }
    bool needs_trigger(const ForeignKeyPlan& key, TupleTableSlot* row);

private:
    struct Set {
        const ForeignKeyPlan& key; // Of any one leaf.
        TupleDesc columns;
        Tuplestorestate* distinct;
        KeySet seen;
        KeySet* missing = nullptr;
        bool missing_is_partial = false;
    };

    void look_up(Set& set);
    void keep_missing(Set& set);

    std::size_t set_bytes_;
    MemoryContext context_ = CurrentMemoryContext;
    std::span<Set*> sets_;
    Array<char> key_;
};

} // namespace parallel_copy
