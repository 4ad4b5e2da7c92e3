#include "command/load.hpp"

#include "process/leader.hpp"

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

uint64 run_plan(Planner* planner, Source& source, CopyFromState copy, const Request& request) {
    // Workers can get neither id for themselves. As in stock COPY, triggers do not change the command id.
    (void)GetCurrentTransactionId();
    CommandId command = GetCurrentCommandId(true);

    Executor executor(planner->plan());
    AfterTriggerBeginQuery();
    TriggerDesc* triggers = executor.target->ri_TrigDesc;
    TransitionCaptureState* capture =
        MakeTransitionCaptureState(triggers, RelationGetRelid(copy->rel), CMD_INSERT);
    executor.modify->mt_transition_capture = capture;

    if (triggers != nullptr && triggers->trig_insert_before_statement) {
        ExecBSInsertTriggers(executor.estate, executor.target);
        // The triggers may have changed a partition or a function, and it is too late for stock COPY.
        Planner* outdated = std::exchange(planner, make<Planner>(copy));
        make_plan(*planner, copy->rel, request);
        outdated->unlock_unused(NIL);
    }

    int workers =
        planner->plan().row_by_row ? 0 : std::min(request.workers_for(source.size()), planner->max_workers());
    auto* leader = make<Leader>(planner->plan(), executor, source, copy, command,
                                Staffing{workers, request.named_by_statement});
    uint64 rows = leader->run();
    planner->unlock_unused(leader->written_tables());
    leader->close();

    ExecASInsertTriggers(executor.estate, executor.target, capture);
    AfterTriggerEndQuery(executor.estate);
    executor.close();
    return rows;
}

} // namespace

uint64 load(Source& source, CopyFromState copy, const Request& request) {
    // Stock COPY words the refusal to freeze.
    if (source.is_shorter_than(request.min_input_size) || (copy->opts.freeze && !may_freeze(copy->rel)))
        return source.copy_with_stock(copy);

    MemoryContext memory = make_context("parallel_copy load");
    MemoryContext outer = MemoryContextSwitchTo(memory);
    auto* planner = make<Planner>(copy);
    uint64 rows = make_plan(*planner, copy->rel, request) ? run_plan(planner, source, copy, request)
                                                          : source.copy_with_stock(copy);
    MemoryContextSwitchTo(outer);
    MemoryContextDelete(memory);
    return rows;
}

} // namespace parallel_copy
