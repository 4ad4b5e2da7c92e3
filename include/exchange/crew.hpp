// The workers of one launch, as the leader sees them, and the leader as a worker sees it. It knows nothing of
// what they do.
#pragma once

#include "exchange/channel.hpp"
#include "exchange/shared_layout.hpp"

extern "C" {
#include "access/parallel.h"
#include "executor/instrument.h"
}

namespace parallel_copy {

// The crew's part of the shared memory, which outlives each launch.
class CrewLinks {
public:
    CrewLinks(SharedLayout& layout, std::size_t workers)
        : board_(layout.take_one<Board>()), channels_(layout.take<Channel>(workers)),
          times_(layout.take<ProcessTimes>(workers)) {}

private:
    friend class Crew;
    friend class CrewMember;

    struct Board {
        Doorbell leader;
        RepOriginId origin = 0;
        std::atomic<int> transaction_flags = 0;
        std::atomic<bool> is_released = false;
        Signal released;
    };

    Board* board_;
    std::span<Channel> channels_;
    std::span<ProcessTimes> times_;
};

struct WorkerUsage {
    BufferUsage buffers;
    WalUsage wal;
};

class Crew {
public:
    explicit Crew(const CrewLinks& links) : links_(links) {}

    // Enters parallel mode if any worker starts. Returns how many did. The links lie in the segment.
    int launch(const char* entry_point, dsm_segment* segment, int wanted);

    bool is_active() const { return context_ != nullptr; }
    ParallelContext* context() const { return context_; }

    // Waits for news from a worker, or for input if given a descriptor. Returns false at the timeout, in
    // milliseconds. A worker's error is raised from here.
    bool wait(pgsocket input = PGINVALID_SOCKET, long timeout = -1);
    // The same, but the first chunks that are done do not end it.
    void wait_past(uint64 chunks, long timeout);
    // Hands over a worker's messages up to one of kind "last". Returns false if that has not come yet.
    bool deliver(int worker, Outbox& to, Message last);
    // Ends the workers' await_release().
    void release() const;

    // Each leaves parallel mode.
    void await_exit();
    void stop();

    // Of all launches, by the number of the worker.
    std::span<const ProcessTimes> times() const { return links_.times_.first(most_launched_); }

private:
    const CrewLinks& links_;
    ChannelReceiver receiver_;
    ParallelContext* context_ = nullptr;
    WorkerUsage* usage_ = nullptr;
    int most_launched_ = 0;
    bool all_attached_ = false;
};

class CrewMember {
public:
    // Call first. Makes the process more like its leader than the server has.
    explicit CrewMember(shm_toc* contents);
    dsm_handle segment() const;
    void join(const CrewLinks& links);

    Outbox& leader() { return *leader_; }
    void wake_leader() const { links_->board_->leader.ring(); }
    void await_release() const;
    // Hands in what the leader's transaction must know, and sends Message::finished.
    void leave();

private:
    shm_toc* contents_;
    ProcessTimes start_;
    const CrewLinks* links_ = nullptr;
    ChannelSender* leader_ = nullptr;
};

} // namespace parallel_copy
