#include "settle/key_vetter.hpp"

#include "model/safety.hpp"
#include "server/bypass/data_errors.hpp"
#include "server/versions/btree.hpp"

extern "C" {
#include "access/detoast.h"
#include "access/gin_private.h"
#include "catalog/pg_am.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

// The server's index methods all take a key of this size, with room to spare for headers.
constexpr std::size_t harmless_size = BLCKSZ / 4;

std::size_t size_of(Datum value, int length) {
    return length == -1 ? toast_raw_datum_size(value) : datumGetSize(value, false, length);
}

// Before the index's method has compressed them or taken them apart.
std::size_t size_of_values(const IndexInfo& index, TupleDesc table, const IndexValues& key) {
    std::size_t size = 0;
    int expressions = 0;
    for (int i = 0; i < index.ii_NumIndexAttrs; i++) {
        AttrNumber column = index.ii_IndexAttrNumbers[i];
        int length =
            column > 0
                ? TupleDescAttr(table, column - 1)->attlen
                : get_typlen(exprType(static_cast<Node*>(list_nth(index.ii_Expressions, expressions++))));
        size += key.nulls[i] ? 0 : size_of(key.values[i], length);
    }
    return size;
}

bool has_large_entry(GinState& index, const IndexValues& key) {
    for (int i = 0; i < index.origTupdesc->natts; i++) {
        int32 count = 0;
        GinNullCategory* categories = nullptr;
        const Datum* entries = ginExtractEntries(&index, static_cast<OffsetNumber>(i + 1), key.values[i],
                                                 key.nulls[i], &count, &categories);
        for (int32 j = 0; j < count; j++) {
            if (categories[j] == GIN_CAT_NORM_KEY &&
                size_of(entries[j], TupleDescAttr(index.origTupdesc, i)->attlen) > harmless_size)
                return true;
        }
    }
    return false;
}

} // namespace

bool has_variable_size(Relation index) {
    TupleDesc columns = RelationGetDescr(index);
    for (int i = 0; i < columns->natts; i++) {
        if (TupleDescAttr(columns, i)->attlen < 0)
            return true;
    }
    return false;
}

void KeyVetter::add_index(Oid id) {
    OpenIndex open(id);
    Index index{open, open.info->ii_Expressions != NIL || open.info->ii_Predicate != NIL,
                !SafetyCheck(true).index(open.relation), has_variable_size(open.relation), nullptr};
    if (!index.is_computed && !index.is_opaque && !index.has_variable_size) {
        open.close();
        return;
    }
    if (open.relation->rd_rel->relam == GIN_AM_OID) {
        index.gin = make<GinState>();
        initGinState(index.gin, open.relation);
    }
    if (owner_ == nullptr)
        owner_ = make<RowOwner>();
    indexes_.push(index);
}

void KeyVetter::close() {
    for (const Index& index : indexes_)
        index.open.close();
    if (owner_ != nullptr)
        owner_->close();
}

bool KeyVetter::may_refuse(TupleTableSlot* row) {
    return std::any_of(indexes_.begin(), indexes_.end(),
                       [&](const Index& index) { return may_refuse(row, index); });
}

bool KeyVetter::may_refuse(TupleTableSlot* row, Oid index) {
    return std::any_of(indexes_.begin(), indexes_.end(), [&](const Index& known) {
        return RelationGetRelid(known.open.relation) == index && may_refuse(row, known);
    });
}

bool KeyVetter::may_refuse(TupleTableSlot* row, const Index& index) {
    if (index.is_opaque)
        return true;

    IndexValues key;
    auto needs_closer_look = [&] {
        return index.open.compute_key(row, estate_, key) && index.has_variable_size &&
               size_of_values(*index.open.info, row->tts_tupleDescriptor, key) > harmless_size;
    };
    if (!index.is_computed && !needs_closer_look())
        return false;

    bool refuses = false;
    auto vet = [&] {
        refuses = owner_->contain([&] { return needs_closer_look() && is_large(index, key); });
    };
    ResourceOwner outer = CurrentResourceOwner;
    if (catch_data_error(vet) == nullptr)
        return refuses;
    CurrentResourceOwner = outer;
    owner_->recover();
    return true;
}

// For a B-tree the answer is exact: a unique index must get the entry of every row that could hold its key.
bool KeyVetter::is_large(const Index& index, IndexValues& key) const {
    Relation relation = index.open.relation;
    if (index.gin != nullptr)
        return has_large_entry(*index.gin, key);
    return relation->rd_rel->relam != BTREE_AM_OID ||
           IndexTupleSize(index_form_tuple(RelationGetDescr(relation), key.values.data(), key.nulls.data())) >
               versions::max_btree_item_size();
}

} // namespace parallel_copy
