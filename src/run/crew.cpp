#include "run/crew.hpp"

#include "model/progress.hpp"
#include "server/bypass/subtransaction_parent.hpp"
#include "server/library.hpp"
#include "server/placeholders.hpp"

extern "C" {
#include "access/xact.h"
#include "mb/pg_wchar.h"
#include "tcop/tcopprot.h"
}

namespace parallel_copy {

int Crew::launch(const Exchange& exchange, int wanted) {
    if (!workers_would_load_same_library())
        return 0;
    log_subtransaction_parent();
    EnterParallelMode();
    context_ = CreateParallelContext(library_path(), worker_entry_point, wanted);
    all_attached_ = false;
    doorbell_ = &exchange.shared->leader;

    dsm_handle handle = dsm_segment_handle(exchange.segment);
    const char* statement = debug_query_string != nullptr ? debug_query_string : "";
    // The text may be a whole script, and only its start is ever shown.
    const char* text = pnstrdup(
        statement, pg_mbcliplen(statement, static_cast<int>(strnlen(statement, BLCKSZ)), BLCKSZ / 2));
    LibraryStamp stamp = library_stamp();
    const std::array<std::pair<WorkerKey, std::span<const char>>, 5> contents{{
        {key_exchange_handle, bytes_of(handle)},
        {key_statement_text, {text, std::strlen(text) + 1}},
        {key_usage, bytes_of(make_span<WorkerUsage>(wanted))},
        {key_library_stamp, bytes_of(stamp)},
        {key_placeholders, list_empty_placeholders()},
    }};
    for (const auto& [key, bytes] : contents)
        shm_toc_estimate_chunk(&context_->estimator, bytes.size());
    shm_toc_estimate_keys(&context_->estimator, contents.size());
    InitializeParallelDSM(context_);
    for (const auto& [key, bytes] : contents)
        shm_toc_insert(
            context_->toc, key,
            std::memcpy(shm_toc_allocate(context_->toc, bytes.size()), bytes.data(), bytes.size()));
    usage_ = static_cast<WorkerUsage*>(shm_toc_lookup(context_->toc, key_usage, false));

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
