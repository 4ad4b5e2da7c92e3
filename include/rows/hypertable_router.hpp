// Finds a row's chunk of a hypertable, among those that the leader has provided.
#pragma once

#include "rows/executor.hpp"
#include "server/hash_table.hpp"

namespace parallel_copy {

class HypertableRouter {
public:
    HypertableRouter(const Route& route, const Executor& executor);

    ResultRelInfo* find(TupleTableSlot* row) {
        if (unlikely(!locator_.locate(*row)))
            refuse(row);
        if (locator_.has_moved())
            enter_cell(row);
        return current_->table;
    }

    // Of the chunk that was found last: how many of its checks any row passes that is routed there.
    int proved_checks() const { return current_->bounds; }

private:
    struct Leaf {
        Oid relation;
        ResultRelInfo* table;
        int bounds;
    };

    struct CellEntry {
        Point key;
        Leaf* leaf;
    };

    void enter_cell(TupleTableSlot* row);
    void open(Leaf& leaf) const;
    [[noreturn]] void refuse(TupleTableSlot* row) const;

    const Executor& executor_;
    const Hyperspace& space_;
    CellLocator locator_;
    HashTable<CellEntry> cells_;
    Leaf* current_ = nullptr;
};

} // namespace parallel_copy
