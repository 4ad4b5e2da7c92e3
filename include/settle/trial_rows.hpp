// Gives the rows of a round the fates that they would have had one at a time, in the order of the input.
//
// Workers store rows on trial. Of rows that share a key, all but the first are suspects, and so is the first
// if the table has the key. So the others conflict with no earlier row, and can stay. The suspects are all
// taken back, and then settled one by one, together with rows that lack a parent and rows that workers did
// not store.
#pragma once

#include "rows/row_texts.hpp"
#include "settle/reject_log.hpp"
#include "settle/row_settler.hpp"
#include "settle/trigger_queue.hpp"

namespace parallel_copy {

class TrialRows {
public:
    // "rejects" is null if a bad row ends the load.
    TrialRows(const LoadPlan& plan, const Executor& executor, StoredRowReader& reader, TriggerQueue& triggers,
              ForeignKeyCheck& keys, RejectLog* rejects);

    // A row that a worker rejected. Returns false if that exceeds the limit, whatever becomes of other rows.
    bool add_reject(const Reject& reject);

    uint64 waiting_rejects() const { return early_reject_count_; }

    // With the parents looked up, a round's pass calls begin(), then withdraw() for each suspect, and then
    // settles all in order.
    void begin(RowTextReader* texts);
    // Uses the current memory context for what it needs only meanwhile.
    void withdraw(const RowAddress& suspect);
    void end_withdrawals();

    // The line of the next reject or suspect, which step() deals with.
    uint64 next_line() const { return std::min(next_reject_.line, next_suspect_.line); }
    void step();
    bool may_have_orphans(uint32 leaf) const;
    // Returns false if the row has its parents, and stays.
    bool settle_if_orphan(const RowAddress& address);
    SingleRowTable& table(uint32 leaf);
    // For the row in the table's slot for that.
    void settle_proposed(uint32 leaf, uint64 line);
    // The same, as RowSettler::update_found() does it. Returns false if that has done nothing.
    bool update_found(const LeaderRow& found, VersionEntries& entries);

    // How the number of stored rows has changed since the last call.
    int64 take_balance() { return std::exchange(balance_, 0); }
    UpdateCounts take_counts() { return settler_.take_counts(); }
    void close() { settler_.close(); }

private:
    struct RejectHead {
        uint64 line = RowAddress::none;
        uint64 size = 0;
    };

    HeapTuple take_back(const RowAddress& address);
    void settle_withdrawn(uint32 leaf, uint64 line);
    std::string_view text_for_update(uint64 line) const;
    void accept(SingleRowTable& into, uint64 line, Fate fate);
    void read_suspect();
    void read_reject();

    const LoadPlan& plan_;
    StoredRowReader& reader_;
    TriggerQueue& triggers_;
    ForeignKeyCheck& keys_;
    RejectLog* rejects_;
    RowTextReader* texts_ = nullptr;
    RowSettler settler_;

    ByteLog early_rejects_;
    uint64 early_reject_count_ = 0;
    RejectHead next_reject_;
    ByteLog suspects_;
    LeaderRow next_suspect_{};
    uint64 last_withdrawn_ = 0;
    int64 balance_ = 0;
};

} // namespace parallel_copy
