#include "settle/finisher.hpp"

#include "model/progress.hpp"
#include "rows/row_texts.hpp"

extern "C" {
#include "commands/progress.h"
#include "pgstat.h"
}

namespace parallel_copy {

Finisher::Finisher(const LoadPlan& plan, const Executor& executor, const SharedHeaps& heaps,
                   SharedFileSet* files, RejectLog* rejects)
    : plan_(plan), files_(files), position_(plan.input, executor.relation()), reader_(plan, executor),
      triggers_(plan, executor, reader_), keys_(plan.route), rejects_(rejects),
      trials_(plan.policy.settles_rows() && plan.route.sink == SinkKind::pages
                  ? make<TrialRows>(plan, executor, reader_, triggers_, keys_, rejects)
                  : nullptr),
      pass_(plan, executor, reader_, triggers_, trials_, position_), written_(plan.route, heaps) {}

void Finisher::add_stored_rows(std::span<const StoredRows> runs) {
    for (const StoredRows& rows : runs) {
        const LeafPlan& leaf = plan_.route.leaves[rows.leaf];
        if (leaf.has_leader_indexes || (trials_ != nullptr && !plan_.route.foreign_keys_of(leaf).empty()))
            pass_.add_rows(rows);
        if (leaf.has_after_triggers)
            triggers_.add_rows(rows);
    }
}

// The leader counts for itself what it stores, as its batches may have rows of several files.
void Finisher::tally_chunk(uint64 line, const ChunkDone& counts) const {
    const uint64 stored = plan_.route.sink == SinkKind::pages ? counts.stored : 0;
    plan_.tally->add(line, {.read = static_cast<int64>(counts.read), .stored = static_cast<int64>(stored)});
}

bool Finisher::add_reject(const Reject& reject) {
    if (trials_ != nullptr)
        return trials_->add_reject(reject);
    rejects_->add(reject);
    return true;
}

void Finisher::add_counts(const ChunkDone& counts) {
    // Often enough that a cancelled load leaves its dead rows known to autovacuum.
    constexpr uint64 chunks_between_statistics = 64;
    read_ += counts.read;
    stored_ += counts.stored;
    excluded_ += counts.excluded;
    updates_.updated += counts.updates.updated;
    updates_.unchanged += counts.updates.unchanged;
    report_progress();
    if (++chunks_ % chunks_between_statistics == 0)
        written_.count_rows();
}

void Finisher::report_progress() const {
    if (rejects_ != nullptr)
        progress::set_rejects(rejects_->count() + (trials_ != nullptr ? trials_->waiting_rejects() : 0));
    pgstat_progress_update_param(PROGRESS_COPY_TUPLES_PROCESSED, static_cast<int64>(stored_));
    pgstat_progress_update_param(PROGRESS_COPY_TUPLES_EXCLUDED, static_cast<int64>(excluded_));
}

void Finisher::report_updates() const {
    // The manager does not tell the two apart.
    if (plan_.route.handover) {
        ereport(NOTICE, errmsg_plural(UINT64_FORMAT " row inserted or updated, " UINT64_FORMAT " unchanged",
                                      UINT64_FORMAT " rows inserted or updated, " UINT64_FORMAT " unchanged",
                                      stored_, stored_, updates_.unchanged));
        return;
    }
    const uint64 inserted = stored_ - updates_.updated;
    ereport(NOTICE, errmsg_plural(UINT64_FORMAT " row inserted, " UINT64_FORMAT " updated, " UINT64_FORMAT
                                                " unchanged",
                                  UINT64_FORMAT " rows inserted, " UINT64_FORMAT " updated, " UINT64_FORMAT
                                                " unchanged",
                                  inserted, inserted, updates_.updated, updates_.unchanged));
}

void Finisher::build_indexes() {
    if (!pass_.wants_to_build())
        return;
    written_.count_rows();
    // Rows whose parents are locked before a build need not wait for them after it. But a duplicate should
    // fail the load without that wait.
    bool checks_keys = !pass_.has_suspects();
    if (checks_keys)
        look_up_parents();
    in_stage(Stage::index_build, [&] {
        pass_.build_indexes(written_.list(), triggers_.may_fire(checks_keys ? &keys_ : nullptr));
    });
}

void Finisher::finish_round(uint64 end_line, int processes, bool is_last) {
    written_.count_rows();
    RowTextReader texts(files_, plan_.keeps_row_texts() ? processes : 0);
    position_.row_finder = &texts;
    if (trials_ != nullptr) {
        look_up_parents();
        texts.open();
        trials_->begin(&texts);
    }
    in_stage(Stage::finish, [&] {
        position_.move_to(0);
        position_.show();
        stored_ += pass_.run(end_line, is_last);
        position_.hide();
    });
    position_.row_finder = nullptr;
    texts.close();
    add_counts({.updates = pass_.take_counts()});
}

void Finisher::look_up_parents() {
    if (plan_.route.key_set_count == 0)
        return;
    progress::set_phase(progress::Phase::foreign_keys);
    in_stage(Stage::foreign_keys, [&] { keys_.look_up_parents(); });
}

void Finisher::note_findings(const Findings* findings) const {
    if (rejects_ != nullptr && findings != nullptr)
        rejects_->note_findings(*findings);
}

void Finisher::note_write() const {
    written_.note_serializable_write();
}

uint64 Finisher::finish_load() {
    look_up_parents();
    progress::set_phase(progress::Phase::triggers);
    in_stage(Stage::triggers, [&] {
        position_.show();
        triggers_.queue_events(keys_, position_);
        position_.hide();
    });
    if (trials_ != nullptr)
        trials_->close();
    if (plan_.policy.on_conflict == OnConflict::update)
        report_updates();
    if (rejects_ != nullptr)
        rejects_->close(read_, stored_);
    return stored_;
}

} // namespace parallel_copy
