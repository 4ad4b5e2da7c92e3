#include "server/bypass/parallel_guards.hpp"

extern "C" {
#include "access/xact.h"
#include "storage/ipc.h"
}

namespace parallel_copy {
namespace {

// Runs "undo" however the action ends. PG_FINALLY alone would miss FATAL, which is how a worker is stopped.
void run_then_undo(Action action, pg_on_exit_callback undo, Datum argument) {
    PG_ENSURE_ERROR_CLEANUP(undo, argument);
    action();
    PG_END_ENSURE_ERROR_CLEANUP(undo, argument);
    undo(0, argument);
}

// An abort that did not know that it is a worker's would release the leader's predicate locks.
void restore_worker_number(int /*code*/, Datum number) {
    ParallelWorkerNumber = DatumGetInt32(number);
}

// Before PostgreSQL 17 an abort stops workers only in parallel mode.
void reenter_parallel_mode(int /*code*/, Datum context) {
    dlist_node* node = &reinterpret_cast<ParallelContext*>(DatumGetPointer(context))->node;
    // A failed action may have left contexts of its own, which are younger.
    dlist_insert_before(node->next, node);
    EnterParallelMode();
}

// ExitParallelMode() asserts that no context is listed. The node keeps its links for the way back.
void leave_parallel_mode(ParallelContext* workers) {
    workers->node.prev->next = workers->node.next;
    workers->node.next->prev = workers->node.prev;
    ExitParallelMode();
}

// The server may have looked for them in vain while the context was not listed.
void look_for_messages_again() {
    ParallelMessagePending = true;
    InterruptPending = true;
}

void terminate_workers(dsm_segment* /*segment*/, Datum context) {
    const auto* workers = reinterpret_cast<ParallelContext*>(DatumGetPointer(context));
    for (const ParallelWorkerInfo& worker : std::span(workers->worker, workers->nworkers_launched))
        TerminateBackgroundWorker(worker.bgwhandle);
}

} // namespace

void with_heap_inserts_allowed(Action insert) {
    if (!IsParallelWorker()) {
        insert();
        return;
    }
    Datum number = Int32GetDatum(ParallelWorkerNumber);
    auto disguised = [&] {
        ParallelWorkerNumber = -1;
        insert();
    };
    // The report of a FATAL error is sent before any cleanup, by code that insists on being in a worker.
    HOLD_INTERRUPTS();
    run_then_undo(disguised, restore_worker_number, number);
    RESUME_INTERRUPTS();
}

void outside_parallel_mode(ParallelContext* workers, Action action) {
    if (workers == nullptr) {
        action();
        return;
    }
    auto outside = [&] {
        leave_parallel_mode(workers);
        action();
    };
    HOLD_INTERRUPTS();
    run_then_undo(outside, reenter_parallel_mode, PointerGetDatum(workers));
    RESUME_INTERRUPTS();
}

// A FATAL error may come within a subtransaction of the action, where there is no way back into parallel
// mode. The abort then knows of no workers, but it does detach their segment.
void apart_from_workers(ParallelContext* workers, Action action) {
    if (workers == nullptr) {
        action();
        return;
    }
    on_dsm_detach(workers->seg, terminate_workers, PointerGetDatum(workers));
    leave_parallel_mode(workers);
    PG_TRY();
    action();
    PG_FINALLY();
    reenter_parallel_mode(0, PointerGetDatum(workers));
    cancel_on_dsm_detach(workers->seg, terminate_workers, PointerGetDatum(workers));
    PG_END_TRY();
    look_for_messages_again();
}

void among_workers(ParallelContext* workers, Action action) {
    if (workers == nullptr) {
        action();
        return;
    }
    reenter_parallel_mode(0, PointerGetDatum(workers));
    look_for_messages_again();
    PG_TRY();
    action();
    PG_FINALLY();
    leave_parallel_mode(workers);
    PG_END_TRY();
}

} // namespace parallel_copy
