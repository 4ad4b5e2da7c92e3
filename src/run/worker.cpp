#include "run/worker.hpp"

#include "model/function_traits.hpp"
#include "run/page_sink.hpp"
#include "server/library.hpp"
#include "server/placeholders.hpp"
#include "store/index/merge.hpp"

extern "C" {
#include "access/parallel.h"
#include "access/xact.h"
#include "libpq/libpq.h"
#include "libpq/pqmq.h"
#include "pgstat.h"
#include "replication/origin.h"
#include "storage/ipc.h"
#include "tcop/tcopprot.h"
}

namespace parallel_copy {
namespace {

// Sends notices with the rows' other messages, so that the client gets them in the order of the input, and
// none for rows after a bad one.
class NoticeRelay {
public:
    static void start(Outbox& leader) {
        leader_ = &leader;
        memory_ = make_context("parallel_copy notice");
        server_methods_ = PqCommMethods;
        methods_ = *PqCommMethods;
        methods_.putmessage = put_message;
        PqCommMethods = &methods_;
    }

    static void stop() { PqCommMethods = server_methods_; }

private:
    static int put_message(char type, const char* bytes, size_t size) {
        // While the process ends, the leader's memory may be gone.
        if (type != 'N' || proc_exit_inprogress)
            return server_methods_->putmessage(type, bytes, size);
        StringInfoData message{const_cast<char*>(bytes), static_cast<int>(size), static_cast<int>(size), 0};
        MemoryContext outer = MemoryContextSwitchTo(memory_);
        ErrorData notice;
        pq_parse_errornotice(&message, &notice);
        leader_->send(Message::notice, pack_report(notice));
        MemoryContextSwitchTo(outer);
        MemoryContextReset(memory_);
        return 0;
    }

    static inline Outbox* leader_ = nullptr;
    static inline MemoryContext memory_ = nullptr;
    static inline const PQcommMethods* server_methods_ = nullptr;
    static inline PQcommMethods methods_{};
};

// The leader looks at the file before it starts us, but it may be replaced in between.
void check_same_library(const LibraryStamp* leaders) {
    if (leaders == nullptr || *leaders != library_stamp())
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("the library of parallel_copy was replaced after this connection loaded it"),
                errhint("Run the load in a new connection."));
}

// Returns false if the chunk is abandoned meanwhile.
bool await_sequence_values(Exchange& exchange, PageSink& loader, const Chunk& chunk) {
    loader.post_sequence_demand(chunk);
    exchange.shared->leader.ring();
    ChunkSlot& slot = exchange.chunks.slot(chunk.number);
    slot.changed.wait_until(Stage::leader_wait, [&] {
        return slot.sequence_state == SequenceState::values_ready ||
               exchange.chunks.is_abandoned(chunk.number);
    });
    return !exchange.chunks.is_abandoned(chunk.number);
}

void load_chunks(Exchange& exchange, PageSink& loader) {
    bool demand_varies = exchange.plan.demand_for_draws_varies();
    for (;;) {
        const Chunk* claimed = exchange.chunks.claim(ParallelWorkerNumber);
        if (claimed == nullptr)
            return;
        Chunk chunk = *claimed;
        if (!demand_varies || await_sequence_values(exchange, loader, chunk))
            loader.load(chunk);
    }
}

void work(Exchange& exchange, Outbox& leader) {
    Executor executor(exchange.plan);
    auto* loader = make<PageSink>(exchange, executor, leader, ParallelWorkerNumber);

    NoticeRelay::start(leader);
    PG_TRY();
    load_chunks(exchange, *loader);
    PG_FINALLY();
    NoticeRelay::stop();
    PG_END_TRY();
    loader->drain();

    // After a failure the leader stops us here, which also undoes what a caught error left behind.
    Round& round = exchange.shared->round;
    round.merge_begun.wait_until(Stage::leader_wait, [&] { return round.merging.load(); });
    loader->close();
    executor.close();
    merge_runs(exchange, leader, std::nullopt);
}

} // namespace
} // namespace parallel_copy

void parallel_copy_worker_main(dsm_segment* /*segment*/, shm_toc* contents) {
    using namespace parallel_copy;
    check_same_library(static_cast<LibraryStamp*>(shm_toc_lookup(contents, key_library_stamp, true)));
    create_placeholders(static_cast<char*>(shm_toc_lookup(contents, key_placeholders, false)));
    debug_query_string = static_cast<char*>(shm_toc_lookup(contents, key_statement_text, false));
    pgstat_report_activity(STATE_RUNNING, debug_query_string);
    InstrStartParallelQuery();
    ProcessTimes start = times_so_far();

    Exchange* exchange =
        Exchange::attach(*static_cast<dsm_handle*>(shm_toc_lookup(contents, key_exchange_handle, false)));
    guard_against_volatile_functions(exchange->plan.relation);
    replorigin_session_origin = exchange->shared->origin;
    ChannelSender leader(exchange->channels[ParallelWorkerNumber], exchange->shared->leader);
    work(*exchange, leader);

    WorkerUsage& usage =
        static_cast<WorkerUsage*>(shm_toc_lookup(contents, key_usage, false))[ParallelWorkerNumber];
    InstrEndParallelQuery(&usage.buffers, &usage.wal);
    exchange->worker_times[ParallelWorkerNumber] += times_so_far().since(start);
    exchange->shared->transaction_flags |= MyXactFlags;
    leader.send(Message::finished);
    exchange->detach();
}
