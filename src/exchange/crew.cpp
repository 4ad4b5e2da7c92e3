#include "exchange/crew.hpp"

#include "model/progress.hpp"
#include "server/bypass/subtransaction_parent.hpp"
#include "server/library.hpp"
#include "server/session_settings.hpp"

extern "C" {
#include "access/xact.h"
#include "mb/pg_wchar.h"
#include "pgstat.h"
#include "replication/origin.h"
#include "tcop/tcopprot.h"
}

namespace parallel_copy {
namespace {

enum Key : uint64 {
    key_segment = 1,
    key_statement_text,
    key_usage,
    key_library_stamp, // Other builds look for it under this number.
    key_placeholders,
};

template <class T>
T* find(shm_toc* contents, Key key) {
    return static_cast<T*>(shm_toc_lookup(contents, key, key == key_library_stamp));
}

// The leader looks at the file before it starts us, but it may be replaced in between.
void check_same_library(const LibraryStamp* leaders) {
    if (leaders == nullptr || *leaders != library_stamp())
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("the library of parallel_copy was replaced after this connection loaded it"),
                errhint("Run the load in a new connection."));
}

} // namespace

int Crew::launch(const char* entry_point, dsm_segment* segment, int wanted) {
    if (!workers_would_load_same_library())
        return 0;
    log_subtransaction_parent();
    EnterParallelMode();
    context_ = CreateParallelContext(library_path(), entry_point, wanted);
    all_attached_ = false;
    links_.board_->leader.attach_listener();
    links_.board_->origin = replorigin_session_origin;
    links_.board_->is_released = false;

    dsm_handle handle = dsm_segment_handle(segment);
    const char* statement = debug_query_string != nullptr ? debug_query_string : "";
    // The text may be a whole script, and only its start is ever shown.
    const char* text = pnstrdup(
        statement, pg_mbcliplen(statement, static_cast<int>(strnlen(statement, BLCKSZ)), BLCKSZ / 2));
    LibraryStamp stamp = library_stamp();
    const std::array<std::pair<Key, std::span<const char>>, 5> contents{{
        {key_segment, bytes_of(handle)},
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
    usage_ = find<WorkerUsage>(context_->toc, key_usage);

    LaunchParallelWorkers(context_);
    int launched = context_->nworkers_launched;
    most_launched_ = std::max(most_launched_, launched);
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
    if (is_active() && links_.board_->leader.answer())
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
        links_.board_->leader.answer();
    CHECK_FOR_INTERRUPTS();
    return (seen & WL_TIMEOUT) == 0;
}

void Crew::wait_past(uint64 chunks, long timeout) {
    links_.board_->leader.sleep_through(static_cast<int64>(chunks));
    wait(PGINVALID_SOCKET, timeout);
    links_.board_->leader.sleep_through(0);
}

bool Crew::deliver(int worker, Outbox& to, Message last) {
    while (receiver_.receive(links_.channels_[worker])) {
        CHECK_FOR_INTERRUPTS();
        to.send(receiver_.kind(), receiver_.payload());
        receiver_.forget();
        if (receiver_.kind() == last)
            return true;
    }
    return false;
}

void Crew::release() const {
    links_.board_->is_released = true;
    links_.board_->released.wake_all();
}

void Crew::await_exit() {
    // This also tells the commit how far the workers' WAL reaches. It would not wait for that otherwise.
    WaitForParallelWorkersToFinish(context_);
    for (WorkerUsage& usage : std::span(usage_, context_->nworkers_launched))
        InstrAccumParallelQuery(&usage.buffers, &usage.wal);
    MyXactFlags |= links_.board_->transaction_flags;
    stop();
}

void Crew::stop() {
    DestroyParallelContext(std::exchange(context_, nullptr));
    ExitParallelMode();
    progress::set_workers(0);
}

CrewMember::CrewMember(shm_toc* contents) : contents_(contents) {
    check_same_library(find<LibraryStamp>(contents, key_library_stamp));
    create_placeholders(find<char>(contents, key_placeholders));
    debug_query_string = find<char>(contents, key_statement_text);
    pgstat_report_activity(STATE_RUNNING, debug_query_string);
    InstrStartParallelQuery();
    start_ = times_so_far();
}

dsm_handle CrewMember::segment() const {
    return *find<dsm_handle>(contents_, key_segment);
}

void CrewMember::join(const CrewLinks& links) {
    links_ = &links;
    replorigin_session_origin = links.board_->origin;
    leader_ = make<ChannelSender>(links.channels_[ParallelWorkerNumber], links.board_->leader);
}

void CrewMember::await_release() const {
    CrewLinks::Board& board = *links_->board_;
    board.released.wait_until(Stage::leader_wait, [&] { return board.is_released.load(); });
}

void CrewMember::leave() {
    WorkerUsage& usage = find<WorkerUsage>(contents_, key_usage)[ParallelWorkerNumber];
    InstrEndParallelQuery(&usage.buffers, &usage.wal);
    links_->times_[ParallelWorkerNumber] += times_so_far().since(start_);
    links_->board_->transaction_flags |= MyXactFlags;
    leader_->send(Message::finished);
}

} // namespace parallel_copy
