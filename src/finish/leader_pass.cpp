#include "finish/leader_pass.hpp"

#include "server/versions.hpp"

extern "C" {
#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "port/pg_bswap.h"
#include "utils/typcache.h"
}

namespace parallel_copy {
namespace {

// Suspects are sorted as byte strings, so their numbers go in big-endian. Doing this twice undoes it.
Suspect with_bytes_swapped(const Suspect& suspect) {
    return {pg_hton64(suspect.line), pg_hton32(suspect.index), suspect.row};
}

} // namespace

LeaderPass::LeaderPass(const Exchange& exchange, const Executor& executor, StoredRowReader& reader,
                       TriggerQueue& triggers, ErrorPosition& position)
    : plan_(exchange.plan), executor_(executor), reader_(reader), triggers_(triggers), position_(position),
      router_(plan_, executor), inserter_(executor, position, exchange.shared->command, false, &triggers),
      indexes_(make_span<OpenIndex*>(plan_.indexes.size())) {}

void LeaderPass::add_suspect(const Suspect& suspect) {
    if (suspects_ == nullptr) {
        MemoryContext outer = MemoryContextSwitchTo(context_);
        suspects_ = tuplesort_begin_datum(BYTEAOID, lookup_type_cache(BYTEAOID, TYPECACHE_LT_OPR)->lt_opr,
                                          InvalidOid, false, work_mem, nullptr, TUPLESORT_NONE);
        MemoryContextSwitchTo(outer);
    }
    alignas(int32) std::array<char, VARHDRSZ + sizeof(Suspect)> value{};
    SET_VARSIZE(value.data(), value.size());
    Suspect sortable = with_bytes_swapped(suspect);
    std::memcpy(VARDATA(value.data()), &sortable, sizeof(sortable));
    tuplesort_putdatum(suspects_, PointerGetDatum(value.data()), false);
}

void LeaderPass::next_suspect() {
    suspect_.line = RowAddress::none;
    if (suspects_ == nullptr)
        return;
    Datum value = 0;
    if (versions::next_sorted_datum(suspects_, &value)) {
        std::memcpy(&suspect_, VARDATA(DatumGetPointer(value)), sizeof(suspect_));
        suspect_ = with_bytes_swapped(suspect_);
        pfree(DatumGetPointer(value));
    } else {
        tuplesort_end(std::exchange(suspects_, nullptr));
    }
}

void LeaderPass::next_foreign_row() {
    if (!foreign_rows_.read(&foreign_row_, sizeof(foreign_row_)))
        foreign_row_.line = RowAddress::none;
}

uint64 LeaderPass::run(uint64 end_line) {
    if (suspects_ != nullptr)
        tuplesort_performsort(suspects_);
    next_suspect();
    next_foreign_row();
    RowAddress stored = rows_.next();

    for (uint64 line = 0; (line = std::min({stored.line, suspect_.line, foreign_row_.line})) < end_line;) {
        CHECK_FOR_INTERRUPTS();
        ResetPerTupleExprContext(executor_.estate);
        position_.move_to(line);
        if (line == foreign_row_.line) {
            insert_foreign_row();
            next_foreign_row();
        } else if (line == stored.line) {
            index_row(stored);
            stored = rows_.next();
        } else {
            index_row({line, plan_.indexes[suspect_.index].leaf, suspect_.row});
        }
    }
    inserter_.flush();

    reader_.release();
    for (OpenIndex*& open : indexes_) {
        if (open != nullptr)
            std::exchange(open, nullptr)->close();
    }
    return inserter_.take_count();
}

OpenIndex& LeaderPass::index(uint32 number) {
    if (indexes_[number] == nullptr) {
        MemoryContext outer = MemoryContextSwitchTo(context_);
        indexes_[number] = make<OpenIndex>(plan_.indexes[number].index);
        MemoryContextSwitchTo(outer);
    }
    return *indexes_[number];
}

void LeaderPass::index_row(const RowAddress& address) {
    RoutedRow row = reader_.fetch(address);
    MemoryContext outer = MemoryContextSwitchTo(GetPerTupleMemoryContext(executor_.estate));
    PlanRange range = plan_.leaves[address.leaf].indexes;
    for (uint32 number = range.first; number < range.end; number++) {
        if (plan_.indexes[number].strategy == IndexStrategy::leader) {
            insert_entry(index(number), row, address.line);
        } else if (suspect_.line == address.line && suspect_.index == number) {
            recheck(index(number), row, address.line);
            next_suspect();
        }
    }
    MemoryContextSwitchTo(outer);
}

// The executor checks exclusion constraints as it inserts. It is shown a table with this one index.
void LeaderPass::insert_entry(OpenIndex& index, const RoutedRow& row, uint64 line) {
    ResultRelInfo table = *row.table;
    table.ri_NumIndices = 1;
    table.ri_IndexRelationDescs = &index.relation;
    table.ri_IndexRelationInfo = &index.info;
    if (versions::insert_index_entries(&table, row.slot, executor_.estate) != NIL)
        triggers_.add_recheck(line, RelationGetRelid(index.relation));
}

// This waits for a transaction that holds the same key, and raises the server's error for a duplicate.
void LeaderPass::recheck(const OpenIndex& index, const RoutedRow& row, uint64 line) {
    if (!index.relation->rd_index->indimmediate) {
        triggers_.add_recheck(line, RelationGetRelid(index.relation));
        return;
    }
    IndexValues key{};
    if (index.compute_key(row.slot, executor_.estate, key))
        index.insert(key, &row.slot->tts_tid, row.table->ri_RelationDesc, UNIQUE_CHECK_EXISTING);
}

// The row comes as it was after the WHERE clause. Routing it here connects to the partition's server.
void LeaderPass::insert_foreign_row() {
    foreign_rows_.read_tuple(foreign_row_.size, GetPerTupleMemoryContext(executor_.estate), router_.slot());
    RoutedRow row{router_.find_table(), nullptr};
    if (router_.prepare(row))
        inserter_.insert(row);
}

} // namespace parallel_copy
