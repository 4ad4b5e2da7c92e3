#include "settle/key_occurrences.hpp"

extern "C" {
#include "access/genam.h"
#include "common/hashfn.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"
}

namespace parallel_copy {
namespace {

bool equals_as_its_type(Oid arbiter, const FormData_pg_attribute& column, Oid family) {
    Relation index = index_open(arbiter, AccessShareLock);
    bool is_usual = true;
    for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++) {
        const Oid collation = index->rd_indcollation[i];
        if (index->rd_index->indkey.values[i] == column.attnum)
            is_usual &= index->rd_opfamily[i] == family &&
                        (collation == column.attcollation || !OidIsValid(collation) ||
                         get_collation_isdeterministic(collation));
    }
    index_close(index, AccessShareLock);
    return is_usual;
}

} // namespace

KeyOccurrences::KeyOccurrences(std::span<const Oid> arbiters, Relation target) {
    Relation first = index_open(arbiters[0], AccessShareLock);
    for (const AttrNumber attribute :
         std::span(first->rd_index->indkey.values, first->rd_index->indnkeyatts)) {
        const FormData_pg_attribute& column = *TupleDescAttr(RelationGetDescr(target), attribute - 1);
        TypeCacheEntry* type =
            lookup_type_cache(column.atttypid, TYPECACHE_BTREE_OPFAMILY | TYPECACHE_HASH_EXTENDED_PROC_FINFO);
        if (!column.attgenerated && OidIsValid(type->hash_extended_proc) &&
            std::ranges::all_of(
                arbiters, [&](Oid index) { return equals_as_its_type(index, column, type->btree_opf); }))
            columns_.push({attribute, column.attcollation, &type->hash_extended_proc_finfo});
    }
    index_close(first, AccessShareLock);
    for (const Oid arbiter : arbiters) {
        Relation index = index_open(arbiter, AccessShareLock);
        nulls_are_distinct_ &= !index->rd_index->indnullsnotdistinct;
        index_close(index, AccessShareLock);
    }
    clear();
}

uint64 KeyOccurrences::count_earlier(const TupleTableSlot& row) {
    uint64 hash = 0;
    for (const Column& column : columns_) {
        const int i = column.attribute - 1;
        if (row.tts_isnull[i] && nulls_are_distinct_)
            return 0;
        hash = hash_combine64(hash,
                              row.tts_isnull[i]
                                  ? 0
                                  : DatumGetUInt64(FunctionCall2Coll(column.hash, column.collation,
                                                                     row.tts_values[i], UInt64GetDatum(0))));
    }
    return entries_->add({hash, 0}).first->count++;
}

void KeyOccurrences::clear() {
    MemoryContextReset(memory_);
    MemoryContext outer = MemoryContextSwitchTo(memory_);
    entries_ = make<HashTable<Entry>>();
    MemoryContextSwitchTo(outer);
}

} // namespace parallel_copy
