#include "process/crew.hpp"

#include "server/internals.hpp"
#include "status/progress.hpp"

extern "C" {
#include "access/xact.h"
#include "mb/pg_wchar.h"
#include "tcop/tcopprot.h"
}

namespace parallel_copy {

int Crew::launch(const Exchange& exchange, int wanted) {
    log_subtransaction_parent();
    EnterParallelMode();
    context_ = CreateParallelContext("parallel_copy", worker_entry_point, wanted);
    all_attached_ = false;
    doorbell_ = &exchange.shared->leader;

    dsm_handle handle = dsm_segment_handle(exchange.segment);
    const char* statement = debug_query_string != nullptr ? debug_query_string : "";
    // The text may be a whole script, and only its start is ever shown.
    const char* text = pnstrdup(
        statement, pg_mbcliplen(statement, static_cast<int>(strnlen(statement, BLCKSZ)), BLCKSZ / 2));
    std::size_t text_size = std::strlen(text) + 1;
    shm_toc_estimate_chunk(&context_->estimator, sizeof(handle));
    shm_toc_estimate_chunk(&context_->estimator, text_size);
    shm_toc_estimate_chunk(&context_->estimator, sizeof(WorkerUsage) * wanted);
    shm_toc_estimate_keys(&context_->estimator, 3);
    InitializeParallelDSM(context_);

    auto add = [&](WorkerKey key, std::size_t size) {
        void* place = shm_toc_allocate(context_->toc, size);
        shm_toc_insert(context_->toc, key, place);
        return place;
    };
    std::memcpy(add(key_exchange_handle, sizeof(handle)), &handle, sizeof(handle));
    std::memcpy(add(key_statement_text, text_size), text, text_size);
    usage_ = static_cast<WorkerUsage*>(add(key_usage, sizeof(WorkerUsage) * wanted));

    LaunchParallelWorkers(context_);
    int launched = context_->nworkers_launched;
    progress::set_workers(launched);
    if (launched == 0)
        stop();
    return launched;
}

bool Crew::wait(pgsocket input, long timeout) {
    // A worker that cannot be forked sends no error, so we would wait for it for ever.
    if (is_active() && !std::exchange(all_attached_, true)) {
        WaitForParallelWorkersToAttach(context_);
        return true;
    }

    CHECK_FOR_INTERRUPTS();
    if (is_active() && doorbell_->answer())
        return true;

    int events = WL_LATCH_SET | WL_EXIT_ON_PM_DEATH | (timeout >= 0 ? WL_TIMEOUT : 0);
    Stage stage = input == PGINVALID_SOCKET ? Stage::worker_wait : Stage::input_wait;
    int seen = 0;
    in_stage(stage, [&] {
        seen = input == PGINVALID_SOCKET ? WaitLatch(MyLatch, events, timeout, wait_event_for(stage))
                                         : WaitLatchOrSocket(MyLatch, events | WL_SOCKET_READABLE, input,
                                                             timeout, wait_event_for(stage));
    });
    ResetLatch(MyLatch);
    if (is_active())
        doorbell_->answer();
    CHECK_FOR_INTERRUPTS();
    return (seen & WL_TIMEOUT) == 0;
}

void Crew::await_exit(const Exchange& exchange) {
    // This also tells the commit how far the workers' WAL reaches. It would not wait for that otherwise.
    WaitForParallelWorkersToFinish(context_);
    for (WorkerUsage& usage : std::span(usage_, context_->nworkers_launched))
        InstrAccumParallelQuery(&usage.buffers, &usage.wal);
    MyXactFlags |= exchange.shared->transaction_flags;
    stop();
}

void Crew::stop() {
    DestroyParallelContext(std::exchange(context_, nullptr));
    ExitParallelMode();
    progress::set_workers(0);
}

} // namespace parallel_copy
