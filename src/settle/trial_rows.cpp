#include "settle/trial_rows.hpp"

#include "server/bypass/undo_insertion.hpp"

extern "C" {
#include "access/heapam.h"
#include "access/heaptoast.h"
#include "access/xact.h"
}

namespace parallel_copy {
namespace {

RowText text_of(RowTextReader& texts, uint64 line) {
    const std::optional<RowText> text = texts.find(line);
    if (!text)
        elog(ERROR, "the text of a row was not kept");
    return text.value_or(RowText{});
}

} // namespace

TrialRows::TrialRows(const LoadPlan& plan, const Executor& executor, StoredRowReader& reader,
                     TriggerQueue& triggers, ForeignKeyCheck& keys, RejectLog* rejects)
    : plan_(plan), reader_(reader), triggers_(triggers), keys_(keys), rejects_(rejects),
      settler_(plan, executor, &keys) {}

bool TrialRows::add_reject(const Reject& reject) {
    std::span<const char> packed = pack_reject(reject);
    early_rejects_.append(bytes_of(RejectHead{reject.line, packed.size() + reject.row.text.size()}));
    early_rejects_.append(packed);
    early_rejects_.append(reject.row.text);
    return rejects_->has_room_for(++early_reject_count_);
}

void TrialRows::begin(RowTextReader* texts) {
    texts_ = texts;
    early_reject_count_ = 0;
    settler_.begin_round();
    // A command cannot delete its own rows.
    (void)GetCurrentCommandId(true);
    CommandCounterIncrement();
}

// Returns a copy that has its TOAST values within it.
HeapTuple TrialRows::take_back(const RowAddress& address) {
    plan_.tally->add(address.line, {.stored = -1});
    RoutedRow stored = reader_.fetch(address);
    Relation table = stored.table->ri_RelationDesc;
    HeapTuple copy = ExecCopySlotHeapTuple(stored.slot);
    if (HeapTupleHasExternal(copy))
        copy = toast_flatten_tuple(copy, RelationGetDescr(table));

    ItemPointerData row = address.row;
    // Nobody else can reach a table that is loaded with FREEZE. The row is thawed after the load.
    if (plan_.policy.freeze)
        simple_heap_delete(table, &row);
    else
        undo_insertion(table, row);
    balance_--;
    return copy;
}

// A row may be a suspect in several indexes.
void TrialRows::withdraw(const RowAddress& suspect) {
    if (std::exchange(last_withdrawn_, suspect.line) == suspect.line)
        return;
    HeapTuple row = take_back(suspect);
    suspects_.append(bytes_of(LeaderRow{suspect.line, row->t_len, suspect.leaf}));
    suspects_.append_tuple(row);
}

void TrialRows::end_withdrawals() {
    read_suspect();
    read_reject();
}

void TrialRows::read_suspect() {
    if (!suspects_.read(&next_suspect_, sizeof(next_suspect_)))
        next_suspect_.line = RowAddress::none;
}

void TrialRows::read_reject() {
    if (!early_rejects_.read(&next_reject_, sizeof(next_reject_)))
        next_reject_ = {};
}

void TrialRows::step() {
    if (next_suspect_.line < next_reject_.line) {
        suspects_.read_tuple(next_suspect_.size, CurrentMemoryContext, table(next_suspect_.leaf).proposed);
        settle_withdrawn(next_suspect_.leaf, next_suspect_.line);
        read_suspect();
        return;
    }
    std::span<char> message = make_span<char>(next_reject_.size);
    early_rejects_.read(message.data(), message.size());
    rejects_->add(unpack_reject(message));
    read_reject();
}

bool TrialRows::may_have_orphans(uint32 leaf) const {
    std::span<const ForeignKeyPlan> keys = plan_.route.foreign_keys_of(plan_.route.leaves[leaf]);
    return std::any_of(keys.begin(), keys.end(),
                       [&](const ForeignKeyPlan& key) { return !keys_.all_parents_found(key); });
}

bool TrialRows::settle_if_orphan(const RowAddress& address) {
    if (!may_have_orphans(address.leaf))
        return false;
    TupleTableSlot* row = reader_.fetch(address).slot;
    std::span<const ForeignKeyPlan> keys = plan_.route.foreign_keys_of(plan_.route.leaves[address.leaf]);
    if (std::none_of(keys.begin(), keys.end(),
                     [&](const ForeignKeyPlan& key) { return keys_.lacks_parent(key, row); }))
        return false;
    ExecStoreHeapTuple(take_back(address), table(address.leaf).proposed, false);
    settle_withdrawn(address.leaf, address.line);
    return true;
}

SingleRowTable& TrialRows::table(uint32 leaf) {
    return settler_.table_for(reader_.table(leaf)->ri_RelationDesc);
}

void TrialRows::settle_withdrawn(uint32 leaf, uint64 line) {
    if (plan_.route.leaves[leaf].has_after_triggers)
        triggers_.add_withdrawal(line);
    settle_proposed(leaf, line);
}

std::string_view TrialRows::text_for_update(uint64 line) const {
    return plan_.updates_by_row_text() ? text_of(*texts_, line).text : "";
}

void TrialRows::settle_proposed(uint32 leaf, uint64 line) {
    SingleRowTable& into = table(leaf);
    accept(into, line, settler_.settle(into, into.proposed, line, text_for_update(line)));
}

bool TrialRows::update_found(const LeaderRow& found, VersionEntries& entries) {
    SingleRowTable& into = table(found.leaf);
    const std::optional<Fate> fate = settler_.update_found(into, found, text_for_update(found.line), entries);
    if (fate)
        accept(into, found.line, *fate);
    return fate.has_value();
}

void TrialRows::accept(SingleRowTable& into, uint64 line, Fate fate) {
    ExecClearTuple(into.proposed);
    if (fate.change) {
        plan_.tally->add(line, {.stored = 1});
        triggers_.add_change(line, into, *fate.change);
        balance_++;
    } else if (fate.reject) {
        fate.reject->line = line;
        fate.reject->row = text_of(*texts_, line);
        rejects_->add(*fate.reject);
    }
}

} // namespace parallel_copy
