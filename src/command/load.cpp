#include "command/load.hpp"

#include "command/statement.hpp"
#include "format/text/hints.hpp"
#include "model/progress.hpp"
#include "plan/planner.hpp"
#include "run/leader.hpp"
#include "server/library.hpp"

extern "C" {
#include "access/xact.h"
#include "commands/trigger.h"
#include "utils/portal.h"
#include "utils/snapmgr.h"
}

namespace parallel_copy {
namespace {

// Frozen rows are visible at once, so no snapshot that should miss them may exist, and an abort must take
// the whole file with it.
bool may_freeze(Relation target) {
    InvalidateCatalogSnapshot();
    SubTransactionId current = GetCurrentSubTransactionId();
    return target->rd_rel->relkind == RELKIND_RELATION && ThereAreNoPriorRegisteredSnapshots() &&
           ThereAreNoReadyPortals() &&
           (target->rd_createSubid == current || versions::storage_subtransactions(target).second == current);
}

uint64 copy_with_stock(Input& input, CopyFromState copy, const LoadPlan& statement) {
    ErrorPosition position(statement, copy->rel);
    auto find_position = [&] {
        position.line = copy->cur_lineno;
        if (copy->line_buf_valid)
            position.row = std::string_view(copy->line_buf.data, copy->line_buf.len);
        if (copy->cur_lineno == (statement.header == Header::none ? 1U : 2U))
            position.first_row = copy->line_buf.data;
        position.column = copy->cur_attname;
        if (copy->cur_attval != nullptr)
            position.value = copy->cur_attval;
    };
    uint64 rows = 0;
    with_hints(
        statement, copy->rel, position,
        [&] { in_stage(Stage::parse, [&] { rows = input.copy_with_stock(copy); }); }, find_position);
    return rows;
}

// For what stock COPY would accept, and we cannot hand to it.
void refuse_stock_options(CopyFromState copy) {
    if (copy->opts.freeze && !RELKIND_HAS_STORAGE(copy->rel->rd_rel->relkind) &&
        copy->rel->rd_rel->relkind != RELKIND_PARTITIONED_TABLE)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("cannot perform COPY FREEZE on a view or foreign table"));
    if (copy->opts.convert_selectively)
        ereport(
            ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("COPY option \"convert_selectively\" cannot be used with this input or these options"));
}

// These run as for INSERT ... ON CONFLICT, once for the whole load. Returns whether any did.
bool begin_statement_triggers(const Executor& executor, bool updates) {
    AfterTriggerBeginQuery();
    TriggerDesc* triggers = executor.target->ri_TrigDesc;
    Oid table = RelationGetRelid(executor.relation());
    executor.modify->mt_transition_capture = MakeTransitionCaptureState(triggers, table, CMD_INSERT);
    if (updates)
        executor.modify->mt_oc_transition_capture = MakeTransitionCaptureState(triggers, table, CMD_UPDATE);

    ExecBSInsertTriggers(executor.estate, executor.target);
    if (updates)
        ExecBSUpdateTriggers(executor.estate, executor.update_target());
    return triggers != nullptr &&
           (triggers->trig_insert_before_statement || (updates && triggers->trig_update_before_statement));
}

void end_statement_triggers(const Executor& executor, bool updates) {
    if (updates)
        ExecASUpdateTriggers(executor.estate, executor.update_target(),
                             executor.modify->mt_oc_transition_capture);
    ExecASInsertTriggers(executor.estate, executor.target, executor.modify->mt_transition_capture);
    AfterTriggerEndQuery(executor.estate);
}

class Load {
public:
    Load(Input& input, CopyFromState copy, const LoadPlan& statement, const Request& request,
         RejectLog* rejects)
        : input_(input), copy_(copy), statement_(statement), request_(request), rejects_(rejects),
          record_(copy->rel) {}

    uint64 run();

private:
    uint64 choose_and_run();
    // Returns false, and reports why, if workers cannot load the table.
    bool make_plan();
    uint64 run_plan();

    Input& input_;
    CopyFromState copy_;
    const LoadPlan& statement_;
    Request request_;
    RejectLog* rejects_;
    LoadRecord record_;
    Planner* planner_ = nullptr;
};

uint64 Load::run() {
    MemoryContext memory = make_context("parallel_copy load");
    MemoryContext outer = MemoryContextSwitchTo(memory);
    progress::begin();
    uint64 rows = 0;
    in_stage(Stage::setup, [&] { rows = choose_and_run(); });
    record_.keep(rows);
    MemoryContextSwitchTo(outer);
    MemoryContextDelete(memory);
    return rows;
}

uint64 Load::choose_and_run() {
    // This waits for the first bytes, so it is asked only where the answer matters.
    auto stock_can_load = [&] { return request_.own_option == nullptr && input_.stock_can_read(); };
    if ((copy_->opts.freeze || copy_->opts.convert_selectively) && !stock_can_load())
        refuse_stock_options(copy_);
    record_.is_small = input_.is_shorter_than(request_.min_input_size);
    if (record_.is_small)
        request_.workers = 0;

    // Stock COPY words the refusal to freeze, before it reads anything.
    if ((record_.is_small && stock_can_load()) || (copy_->opts.freeze && !may_freeze(copy_->rel)) ||
        (!make_plan() && stock_can_load()))
        return copy_with_stock(input_, copy_, statement_);
    return run_plan();
}

bool Load::make_plan() {
    planner_ = make<Planner>(complete_statement(statement_, copy_), copy_->rel, copy_->whereClause);
    record_.obstacle = copy_->opts.convert_selectively
                           ? Obstacle{"option \"convert_selectively\" is given", "Leave the option out."}
                           : planner_->run();
    if (record_.obstacle && request_.workers != 0)
        report_fallback(copy_->rel, record_.obstacle, request_.named_by_statement);
    return !record_.obstacle;
}

uint64 Load::run_plan() {
    // Workers can get neither id for themselves. As in stock COPY, triggers do not change the command id.
    (void)GetCurrentTransactionId();
    CommandId command = GetCurrentCommandId(true);

    Executor executor(planner_->plan());
    bool updates = statement_.on_conflict == OnConflict::update;
    bool triggers_ran = false;
    in_stage(Stage::triggers, [&] { triggers_ran = begin_statement_triggers(executor, updates); });
    if (triggers_ran) {
        // They may have changed a partition or a function, and it is too late for stock COPY.
        Planner* outdated = planner_;
        if (record_.obstacle)
            request_.workers = 0;
        make_plan();
        outdated->unlock_unused(NIL);
    }

    std::optional<uint64> size = input_.file().is_compressed() ? std::nullopt : input_.size();
    if (!planner_->plan().row_by_row)
        record_.workers_wanted = std::min(request_.workers_for(size), planner_->max_workers());
    if (record_.workers_wanted > 0 && !workers_would_load_same_library()) {
        record_.workers_wanted = 0;
        record_.obstacle = {"the library of parallel_copy was replaced after this connection loaded it",
                            "Run the load in a new connection."};
        report_fallback(copy_->rel, record_.obstacle, request_.named_by_statement);
    }
    auto* leader = make<Leader>(planner_->plan(), executor, input_, copy_->opts, rejects_, command,
                                Staffing{record_.workers_wanted, request_.named_by_statement});
    uint64 rows = leader->run();
    planner_->unlock_unused(leader->written_tables());
    leader->close(record_);
    record_.is_compressed = input_.file().is_compressed();

    in_stage(Stage::triggers, [&] { end_statement_triggers(executor, updates); });
    executor.close();
    record_.log_times();
    return rows;
}

} // namespace

uint64 load(Input& input, CopyFromState copy, const LoadPlan& statement, const Request& request,
            RejectLog* rejects) {
    return Load(input, copy, statement, request, rejects).run();
}

} // namespace parallel_copy
