// All that the leader does with rows once the sinks are through with them: after each round its pass, and
// after the last one foreign keys and AFTER triggers.
#pragma once

#include "settle/leader_pass.hpp"
#include "settle/written_tables.hpp"

namespace parallel_copy {

class Finisher {
public:
    // "rejects" is null if a bad row ends the load.
    Finisher(const LoadPlan& plan, const Executor& executor, const SharedHeaps& heaps, SharedFileSet* files,
             RejectLog* rejects);

    // These take what the sinks have reported.
    void add_stored_rows(std::span<const StoredRows> runs);
    // Returns false if the row exceeds the limit. The round's pass then raises the error, as it may find
    // earlier rows to reject.
    bool add_reject(const Reject& reject);
    void add_value_ranges(std::span<const ValueRange> ranges) const { plan_.watch->include(ranges); }
    void tally_chunk(uint64 line, const ChunkDone& counts) const;
    void add_foreign_key(std::span<const char> message) { keys_.add_key(message); }
    void add_counts(const ChunkDone& counts);
    LeaderPass& pass() { return pass_; }

    // Call before the last round is finished, unless it has a bad row.
    void build_indexes();
    // Runs the pass over the rows before "end_line". The round had that many sinks.
    void finish_round(uint64 end_line, int processes, bool is_last);
    void note_findings(const Findings* findings) const;
    // Call after the last round. A serializable transaction may fail here.
    void note_write() const;
    // Returns the number of rows stored.
    uint64 finish_load();
    List* written_tables() const { return written_.list(); }

private:
    void report_progress() const;
    void report_updates() const;
    void look_up_parents();

    const LoadPlan& plan_;
    SharedFileSet* files_;
    ErrorPosition position_;
    StoredRowReader reader_;
    TriggerQueue triggers_;
    ForeignKeyCheck keys_;
    RejectLog* rejects_;
    TrialRows* trials_;
    LeaderPass pass_;
    WrittenTables written_;

    uint64 chunks_ = 0;
    uint64 read_ = 0;
    uint64 stored_ = 0;
    uint64 excluded_ = 0;
    UpdateCounts updates_;
};

} // namespace parallel_copy
