#include "settle/written_tables.hpp"

#include "server/relations.hpp"

extern "C" {
#include "access/table.h"
#include "pgstat.h"
}

namespace parallel_copy {

void WrittenTables::count_rows() {
    for (std::size_t i = 0; i < route_.leaves.size(); i++) {
        SharedLeaf& leaf = heaps_.leaf(i);
        count(route_.leaves[i].relation, leaf.table.tuples.exchange(0), leaf.toast.tuples.exchange(0));
    }
}

void WrittenTables::count(Oid table_id, uint64 rows, uint64 toast_rows) {
    if (rows == 0 && toast_rows == 0)
        return;
    MemoryContext outer = MemoryContextSwitchTo(context_);
    tables_ = list_append_unique_oid(tables_, table_id);
    MemoryContextSwitchTo(outer);

    Relation table = table_open(table_id, NoLock);
    pgstat_count_heap_insert(table, static_cast<PgStat_Counter>(rows));
    count(table->rd_rel->reltoastrelid, toast_rows, 0);
    table_close(table, NoLock);
}

void WrittenTables::note_serializable_write() const {
    if (tables_ != NIL)
        parallel_copy::note_serializable_write(linitial_oid(tables_));
}

} // namespace parallel_copy
