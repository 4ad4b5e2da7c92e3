#include "settle/leader_pass.hpp"

#include "model/progress.hpp"
#include "server/versions/common.hpp"
#include "store/index/rebuild.hpp"

extern "C" {
#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "port/pg_bswap.h"
#include "utils/typcache.h"
}

namespace parallel_copy {
namespace {

constexpr uint64 rows_between_reports = 256;

// Suspects are sorted as byte strings, so their numbers go in big-endian. Doing this twice undoes it.
Suspect with_bytes_swapped(const Suspect& suspect) {
    return {pg_hton64(suspect.line), pg_hton32(suspect.index), suspect.row, suspect.is_fatal};
}

} // namespace

LeaderPass::LeaderPass(const LoadPlan& plan, const Executor& executor, StoredRowReader& reader,
                       TriggerQueue& triggers, TrialRows* trials, ErrorPosition& position)
    : plan_(plan), executor_(executor), reader_(reader), triggers_(triggers), trials_(trials),
      position_(position), router_(plan_, executor), inserter_(plan, executor, position, &triggers),
      found_(trials != nullptr && plan.policy.on_conflict == OnConflict::update
                 ? make<FoundRows>(plan.route, executor.estate, *trials, position)
                 : nullptr),
      indexes_(make_span<OpenIndex*>(plan_.route.indexes.size())),
      is_built_(make_span<bool>(plan_.route.indexes.size())) {}

void LeaderPass::add_rows(const StoredRows& rows) {
    rows_.append(rows);
    row_count_ += rows.count;
}

void LeaderPass::add_leader_row(std::span<const char> message) {
    leader_rows_.append(message);
    row_count_++;
}

void LeaderPass::add_suspect(const Suspect& suspect) {
    row_count_++;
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

void LeaderPass::next_leader_row() {
    if (!leader_rows_.read(&leader_row_, sizeof(leader_row_)))
        leader_row_.line = RowAddress::none;
}

void LeaderPass::withdraw_suspects() {
    for (; suspect_.line != RowAddress::none; next_suspect()) {
        CHECK_FOR_INTERRUPTS();
        ResetPerTupleExprContext(executor_.estate);
        trials_->withdraw({suspect_.line, plan_.route.indexes[suspect_.index].leaf, suspect_.row});
    }
    trials_->end_withdrawals();
}

// A build would repeat the work of earlier rounds, and is not worth its locks for a few rows.
bool LeaderPass::wants_to_build() const {
    constexpr uint64 fewest_rows = 1000;
    return !has_run_ && row_count_ >= fewest_rows &&
           std::ranges::any_of(plan_.route.indexes, &IndexPlan::prefers_build);
}

void LeaderPass::build_indexes(List* written_tables, bool triggers_may_wait) {
    // Filling an index may wait for others who write its table, unless the build has locked that.
    Bitmapset* filled_leaves = nullptr;
    for (const IndexPlan& index : plan_.route.indexes) {
        if (index.strategy == IndexStrategy::leader && !index.prefers_build)
            filled_leaves = bms_add_member(filled_leaves, static_cast<int>(index.leaf));
    }
    const int filled_count = bms_num_members(filled_leaves);

    for (std::size_t number = 0; number < is_built_.size(); number++) {
        const IndexPlan& index = plan_.route.indexes[number];
        Oid table = plan_.route.leaves[index.leaf].relation;
        bool fills_elsewhere =
            filled_count > (bms_is_member(static_cast<int>(index.leaf), filled_leaves) ? 1 : 0);
        is_built_[number] =
            index.prefers_build && list_member_oid(written_tables, table) &&
            try_to_build_index(index.index, table, executor_, triggers_may_wait || fills_elsewhere);
    }
}

int64 LeaderPass::run(uint64 end_line, bool is_last_round) {
    has_run_ = true;
    uint64 row_count = std::exchange(row_count_, 0);
    if (row_count > 0)
        progress::set_phase(progress::Phase::handling_rows);
    if (suspects_ != nullptr)
        tuplesort_performsort(suspects_);
    next_suspect();
    next_leader_row();
    RowAddress stored = rows_.next();

    MemoryContext outer = MemoryContextSwitchTo(GetPerTupleMemoryContext(executor_.estate));
    if (trials_ != nullptr)
        withdraw_suspects();
    if (found_ != nullptr)
        found_->begin(is_last_round);
    for (uint64 done = 0;; done++) {
        if (done % rows_between_reports == 0)
            progress::set_work(done, row_count);
        uint64 settled = trials_ != nullptr ? trials_->next_line() : RowAddress::none;
        uint64 line = std::min({stored.line, suspect_.line, leader_row_.line, settled});
        if (line >= end_line)
            break;
        CHECK_FOR_INTERRUPTS();
        ResetPerTupleExprContext(executor_.estate);
        position_.move_to(line);
        if (line == settled)
            trials_->step();
        else if (line == leader_row_.line)
            store_leader_row();
        else if (line == stored.line)
            visit_row(stored);
        else
            index_row({line, plan_.route.indexes[suspect_.index].leaf, suspect_.row});
        if (line == stored.line)
            stored = rows_.next();
    }
    if (found_ != nullptr)
        found_->end();
    MemoryContextSwitchTo(outer);
    inserter_.flush();
    inserter_.release();

    reader_.release();
    for (OpenIndex*& open : indexes_) {
        if (open != nullptr)
            std::exchange(open, nullptr)->close();
    }
    return static_cast<int64>(inserter_.take_count()) + (trials_ != nullptr ? trials_->take_balance() : 0);
}

UpdateCounts LeaderPass::take_counts() {
    if (found_ == nullptr)
        return {};
    UpdateCounts counts = trials_->take_counts();
    counts.unchanged += found_->take_count();
    return counts;
}

OpenIndex& LeaderPass::index(uint32 number) {
    if (indexes_[number] == nullptr) {
        MemoryContext outer = MemoryContextSwitchTo(context_);
        indexes_[number] = make<OpenIndex>(plan_.route.indexes[number].index);
        MemoryContextSwitchTo(outer);
    }
    return *indexes_[number];
}

void LeaderPass::visit_row(const RowAddress& address) {
    if (trials_ != nullptr && trials_->settle_if_orphan(address))
        return;
    if (plan_.route.leaves[address.leaf].has_leader_indexes)
        index_row(address);
    else if (!trials_->may_have_orphans(address.leaf))
        rows_.skip_page();
}

void LeaderPass::index_row(const RowAddress& address) {
    RoutedRow row = reader_.fetch(address);
    PlanRange range = plan_.route.leaves[address.leaf].indexes;
    for (uint32 number = range.first; number < range.end; number++) {
        if (plan_.route.indexes[number].strategy == IndexStrategy::leader) {
            if (!is_built_[number])
                insert_entry(index(number), row, address.line);
        } else if (suspect_.line == address.line && suspect_.index == number) {
            recheck(index(number), row, address.line);
            next_suspect();
        }
    }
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
    Relation table = row.table->ri_RelationDesc;
    if (index.compute_key(row.slot, executor_.estate, key))
        index.insert(key, &row.slot->tts_tid, table,
                     suspect_.is_fatal ? UNIQUE_CHECK_YES : UNIQUE_CHECK_EXISTING);
    // The key's holder has been deleted since the merge met it, but later rows have no entries.
    if (suspect_.is_fatal) {
        const char* name = RelationGetRelationName(index.relation);
        ereport(ERROR, errcode(ERRCODE_UNIQUE_VIOLATION),
                errmsg("duplicate key value violates unique constraint \"%s\"", name),
                errtableconstraint(table, name));
    }
}

void LeaderPass::show_leader_rows(RivalSearch& search) {
    ByteLog::Preview rows = leader_rows_.preview();
    Array<char> tuple;
    for (LeaderRow row{}; search.goes_on() && rows.read(&row, sizeof(row));) {
        tuple.resize(row.size);
        rows.read(tuple.data(), row.size);
        search.check_row(row, reinterpret_cast<HeapTupleHeader>(tuple.data()));
    }
    tuple.release();
    rows.close();
}

void LeaderPass::store_leader_row() {
    if (plan_.route.leaves[leader_row_.leaf].sink == LeafSink::foreign) {
        // Routing the row here connects to the partition's server.
        leader_rows_.read_tuple(leader_row_.size, CurrentMemoryContext, router_.slot());
        MemoryContext row_memory = MemoryContextSwitchTo(context_);
        RoutedRow row{router_.find_table(), nullptr};
        inserter_.approach(row.table);
        if (router_.prepare(row))
            inserter_.insert(row);
        MemoryContextSwitchTo(row_memory);
    } else if (leader_row_.likeness != Likeness::unknown) {
        found_->settle(leader_row_, leader_rows_);
    } else {
        leader_rows_.read_tuple(leader_row_.size, CurrentMemoryContext,
                                trials_->table(leader_row_.leaf).proposed);
        trials_->settle_proposed(leader_row_.leaf, leader_row_.line);
    }
    next_leader_row();
}

} // namespace parallel_copy
