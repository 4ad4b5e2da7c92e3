#include "store/index/open_index.hpp"

#include "server/versions/common.hpp"

extern "C" {
#include "catalog/index.h"
}

namespace parallel_copy {

OpenIndex::OpenIndex(Oid id) : relation(index_open(id, RowExclusiveLock)), info(BuildIndexInfo(relation)) {}

void OpenIndex::close() const {
    versions::end_index_insertions(relation, info);
    index_close(relation, RowExclusiveLock);
}

bool OpenIndex::evaluate(TupleTableSlot* row, EState* estate, IndexValues& key) const {
    ExprContext* context = GetPerTupleExprContext(estate);
    context->ecxt_scantuple = row;
    if (info->ii_Predicate != NIL) {
        if (info->ii_PredicateState == nullptr)
            info->ii_PredicateState = ExecPrepareQual(info->ii_Predicate, estate);
        if (!ExecQual(info->ii_PredicateState, context))
            return false;
    }
    FormIndexDatum(info, row, estate, key.values.data(), key.nulls.data());
    return true;
}

bool OpenIndex::compute_key(TupleTableSlot* row, EState* estate, IndexValues& key) const {
    if (!evaluate(row, estate, key))
        return false;

    // Stock COPY indexes values as they were before toasting, and what fits an index depends on that.
    for (int i = 0; i < info->ii_NumIndexAttrs; i++) {
        AttrNumber column = info->ii_IndexAttrNumbers[i];
        if (column <= 0 || key.nulls[i] || TupleDescAttr(row->tts_tupleDescriptor, column - 1)->attlen != -1)
            continue;
        const char* value = DatumGetPointer(key.values[i]);
        if (VARATT_IS_COMPRESSED(value) || VARATT_IS_EXTERNAL(value))
            key.values[i] = PointerGetDatum(PG_DETOAST_DATUM(key.values[i]));
    }
    return true;
}

void OpenIndex::insert(IndexValues& key, ItemPointer row, Relation table, IndexUniqueCheck check) const {
    index_insert(relation, key.values.data(), key.nulls.data(), row, table, check, false, info);
}

} // namespace parallel_copy
