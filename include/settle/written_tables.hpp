// Makes the rows that any process wrote count as the leader's.
#pragma once

#include "model/route.hpp"
#include "store/heap/shared_heaps.hpp"

namespace parallel_copy {

class WrittenTables {
public:
    WrittenTables(const Route& route, const SharedHeaps& heaps) : route_(route), heaps_(heaps) {}

    // Adds the rows written since the last call to the statistics, which count them as dead after an abort.
    void count_rows();

    // Tells a serializable transaction that it has written. It would commit as read-only otherwise.
    void note_serializable_write() const;

    // With TOAST tables.
    List* list() const { return tables_; }

private:
    void count(Oid table_id, uint64 rows, uint64 toast_rows);

    const Route& route_;
    const SharedHeaps& heaps_;
    MemoryContext context_ = CurrentMemoryContext;
    List* tables_ = NIL;
};

} // namespace parallel_copy
