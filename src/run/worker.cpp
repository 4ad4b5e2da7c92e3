#include "run/worker.hpp"

#include "model/function_traits.hpp"
#include "run/decoding_sink.hpp"
#include "run/page_sink.hpp"
#include "run/survey_sink.hpp"
#include "server/bypass/notices.hpp"
#include "source/lane_writer.hpp"
#include "store/index/merge.hpp"

extern "C" {
#include "access/parallel.h"
#include "access/table.h"
}

namespace parallel_copy {
namespace {

// Returns false if the chunk is abandoned meanwhile.
bool await_draws(SharedLoad& load, const CrewMember& member, Sink& sink, const Chunk& chunk) {
    sink.post_demand(chunk);
    member.wake_leader();
    return load.chunks.await(chunk.number, Stage::leader_wait,
                             [&] { return load.draws.state(chunk.number) == DrawnValues::State::ready; });
}

void load_chunks(SharedLoad& load, const CrewMember& member, Sink& sink) {
    bool demand_varies = load.plan.demand_for_draws_varies();
    LaneWriter unpacker(load.lanes, load.plan.input.packed_paths, member, ParallelWorkerNumber);
    while (const Chunk* claimed = unpacker.claim_chunk()) {
        Chunk chunk = *claimed;
        if (!demand_varies || await_draws(load, member, sink, chunk))
            sink.load(chunk); // Fields, row program, TOAST and pages, keys into sorted runs.
    }
}

void work(SharedLoad& load, CrewMember& member) {
    Executor executor(load.plan);
    Sink& sink = *make<PageSink>(load, executor, member.leader(), ParallelWorkerNumber);
    // With the rows' other messages, notices reach the client in the order of the input, and none for rows
    // after a bad one.
    auto relay = [&](const ErrorData& notice) { member.leader().send(Message::notice, pack_report(notice)); };
    divert_notices(relay, [&] { load_chunks(load, member, sink); });
    sink.drain();

    // After a failure the leader stops us here, which also undoes what a caught error left behind.
    member.await_release();
    sink.close();
    executor.close();
    if (!load.plan.route.is_temporary)
        merge_runs(load.plan, load.keys, member.leader(), std::nullopt);
}

void survey(SharedLoad& load, CrewMember& member) {
    Executor executor(load.plan);
    Sink& sink = *make<SurveySink>(load, executor, member.leader());
    load_chunks(load, member, sink);
    member.await_release();
    sink.close();
    executor.close();
}

void decode_for_leader(SharedLoad& load, CrewMember& member) {
    Relation target = table_open(load.plan.relation, RowExclusiveLock);
    DecodingSink& sink = *make<DecodingSink>(load, target, member.leader(), ParallelWorkerNumber);
    table_close(target, RowExclusiveLock);
    member.leader().send(Message::ready);
    divert_notices([&](const ErrorData& /*notice*/) { sink.note_notice(); },
                   [&] { load_chunks(load, member, sink); });
    sink.drain();
    member.await_release();
}

} // namespace

void run_worker(shm_toc* contents) {
    CrewMember member(contents);
    SharedLoad& load = SharedLoad::attach(member.segment());
    guard_against_volatile_functions(load.plan.relation);
    member.join(load.crew);
    if (load.plan.route.workers_decode)
        decode_for_leader(load, member);
    else if (load.plan.route.sink == SinkKind::survey)
        survey(load, member);
    else
        work(load, member);
    member.leave();
    load.detach();
}

} // namespace parallel_copy
