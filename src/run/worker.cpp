#include "run/worker.hpp"

#include "model/function_traits.hpp"
#include "run/page_sink.hpp"
#include "store/index/merge.hpp"

extern "C" {
#include "access/parallel.h"
#include "libpq/libpq.h"
#include "libpq/pqmq.h"
#include "storage/ipc.h"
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

// Returns false if the chunk is abandoned meanwhile.
bool await_draws(SharedLoad& load, const CrewMember& member, Sink& sink, const Chunk& chunk) {
    sink.post_demand(chunk);
    member.wake_leader();
    return load.chunks.await(chunk.number, Stage::leader_wait,
                             [&] { return load.draws.state(chunk.number) == DrawnValues::State::ready; });
}

void load_chunks(SharedLoad& load, const CrewMember& member, Sink& sink) {
    bool demand_varies = load.plan.demand_for_draws_varies();
    while (const Chunk* claimed = load.chunks.claim(ParallelWorkerNumber)) {
        Chunk chunk = *claimed;
        if (!demand_varies || await_draws(load, member, sink, chunk))
            sink.load(chunk); // Fields, row program, TOAST and pages, keys into sorted runs.
    }
}

void work(SharedLoad& load, CrewMember& member) {
    Executor executor(load.plan);
    Sink& sink = *make<PageSink>(load, executor, member.leader(), ParallelWorkerNumber);
    NoticeRelay::start(member.leader());
    PG_TRY();
    load_chunks(load, member, sink);
    PG_FINALLY();
    NoticeRelay::stop();
    PG_END_TRY();
    sink.drain();

    // After a failure the leader stops us here, which also undoes what a caught error left behind.
    member.await_release();
    sink.close();
    executor.close();
    merge_runs(load.plan, load.keys, member.leader(), std::nullopt);
}

} // namespace
} // namespace parallel_copy

void parallel_copy_worker_main(dsm_segment* /*segment*/, shm_toc* contents) {
    using namespace parallel_copy;
    CrewMember member(contents);
    guard_against_volatile_functions();
    SharedLoad& load = SharedLoad::attach(member.segment());
    member.join(load.crew);
    work(load, member);
    member.leave();
    load.detach();
}
