// The workers of one round, as the leader sees them.
#pragma once

#include "exchange/exchange.hpp"
#include "run/worker.hpp"

extern "C" {
#include "access/parallel.h"
}

namespace parallel_copy {

class Crew {
public:
    // Enters parallel mode if any worker starts. Returns how many did.
    int launch(const Exchange& exchange, int wanted);

    bool is_active() const { return context_ != nullptr; }
    ParallelContext* context() const { return context_; }

    // Waits for news from a worker, or for input if given a descriptor. Returns false at the timeout, in
    // milliseconds. A worker's error is raised from here.
    bool wait(pgsocket input = PGINVALID_SOCKET, long timeout = -1);

    // Each leaves parallel mode.
    void await_exit(const Exchange& exchange);
    void stop();

private:
    ParallelContext* context_ = nullptr;
    WorkerUsage* usage_ = nullptr;
    Doorbell* doorbell_ = nullptr;
    bool all_attached_ = false;
};

} // namespace parallel_copy
