// Foresees whether a table's indexes may refuse a row: for an expression that fails, or a key too large.
//
// It raises no such error, since a duplicate would never reach the index, and an earlier index may refuse the
// row first. Only an insertion in its turn can tell.
#pragma once

#include "server/row_owner.hpp"
#include "store/index/open_index.hpp"

struct GinState;

namespace parallel_copy {

class KeyVetter {
public:
    explicit KeyVetter(EState* estate) : estate_(estate) {}

    void add_index(Oid id);
    void close();

    // These use the current memory context meanwhile.
    bool may_refuse(TupleTableSlot* row);
    bool may_refuse(TupleTableSlot* row, Oid index);

private:
    struct Index {
        OpenIndex open;
        bool is_computed;
        bool is_opaque; // Its errors cannot be caught without a subtransaction.
        bool has_variable_size;
        GinState* gin;
    };

    bool may_refuse(TupleTableSlot* row, const Index& index);
    bool is_large(const Index& index, IndexValues& key) const;

    EState* estate_;
    Array<Index> indexes_; // Those that may refuse some row.
    RowOwner* owner_ = nullptr;
};

// Whether the index's entries can be too large.
bool has_variable_size(Relation index);

} // namespace parallel_copy
