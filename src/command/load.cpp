#include "command/load.hpp"

#include "process/leader.hpp"
#include "rows/hints.hpp"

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

// Returns false, and reports why, if workers cannot load the table.
bool make_plan(Planner& planner, Relation target, const Request& request) {
    Obstacle obstacle = planner.run();
    if (obstacle && request.workers != 0)
        report_fallback(target, obstacle, request.named_by_statement);
    return !obstacle;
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
        statement, copy->rel, position, [&] { rows = input.copy_with_stock(copy); }, find_position);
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

uint64 run_plan(Planner* planner, Input& input, CopyFromState copy, const LoadPlan& statement,
                const Request& request, RejectLog* rejects) {
    // Workers can get neither id for themselves. As in stock COPY, triggers do not change the command id.
    (void)GetCurrentTransactionId();
    CommandId command = GetCurrentCommandId(true);

    Executor executor(planner->plan());
    bool updates = statement.on_conflict == OnConflict::update;
    if (begin_statement_triggers(executor, updates)) {
        // The triggers may have changed a partition or a function, and it is too late for stock COPY.
        Planner* outdated = std::exchange(planner, make<Planner>(statement, copy));
        make_plan(*planner, copy->rel, request);
        outdated->unlock_unused(NIL);
    }

    std::optional<uint64> size = input.file().is_compressed() ? std::nullopt : input.size();
    int workers =
        planner->plan().row_by_row ? 0 : std::min(request.workers_for(size), planner->max_workers());
    auto* leader = make<Leader>(planner->plan(), executor, input, copy->opts, rejects, command,
                                Staffing{workers, request.named_by_statement});
    uint64 rows = leader->run();
    planner->unlock_unused(leader->written_tables());
    leader->close();

    end_statement_triggers(executor, updates);
    executor.close();
    return rows;
}

} // namespace

uint64 load(Input& input, CopyFromState copy, const LoadPlan& statement, Request request,
            RejectLog* rejects) {
    bool stock_can_load = request.own_option == nullptr && input.stock_can_read();
    if (!stock_can_load)
        refuse_stock_options(copy);
    bool is_small = input.is_shorter_than(request.min_input_size);
    // Stock COPY words the refusal to freeze, before it reads anything.
    if ((is_small && stock_can_load) || (copy->opts.freeze && !may_freeze(copy->rel)))
        return copy_with_stock(input, copy, statement);
    if (is_small)
        request.workers = 0;

    MemoryContext memory = make_context("parallel_copy load");
    MemoryContext outer = MemoryContextSwitchTo(memory);
    auto* planner = make<Planner>(statement, copy);
    uint64 rows = make_plan(*planner, copy->rel, request) || !stock_can_load
                      ? run_plan(planner, input, copy, statement, request, rejects)
                      : copy_with_stock(input, copy, statement);
    MemoryContextSwitchTo(outer);
    MemoryContextDelete(memory);
    return rows;
}

} // namespace parallel_copy
