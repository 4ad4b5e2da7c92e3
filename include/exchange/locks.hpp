// Waiting between the processes of a load. Heavyweight locks do not conflict among them, and a wait for an
// LWLock cannot be cancelled, so these are built on condition variables. An error does not release them: it
// ends the load.
#pragma once

#include "model/stages.hpp"

extern "C" {
#include "storage/condition_variable.h"
#include "storage/latch.h"
}

namespace parallel_copy {

class Signal {
public:
    Signal() { ConditionVariableInit(&variable_); }

    // Whoever makes the condition true calls wake_all() afterwards.
    template <class Condition>
    void wait_until(Stage wait, Condition condition) {
        if (condition())
            return;
        uint32 event = wait_event_for(wait);
        in_stage(wait, [&] {
            ConditionVariablePrepareToSleep(&variable_);
            while (!condition())
                ConditionVariableSleep(&variable_, event);
            ConditionVariableCancelSleep();
        });
    }

    void wake_all() { ConditionVariableBroadcast(&variable_); }

private:
    ConditionVariable variable_;
};

// Wakes the leader. Its latch alone will not do: a wait for the client or for a lock resets that.
class Doorbell {
public:
    void attach_listener() { latch_ = MyLatch; }

    void ring() {
        rung_ = true;
        SetLatch(latch_);
    }

    // For news that can wait. The listener may have asked to sleep through some.
    void ring_softly() {
        if (ignored_.fetch_sub(1) <= 0)
            ring();
    }
    void sleep_through(int64 soft_rings) { ignored_ = soft_rings; }

    // Whether it rang since the last call.
    bool answer() { return rung_.exchange(false); }

private:
    Latch* latch_ = nullptr;
    std::atomic<bool> rung_ = false;
    std::atomic<int64> ignored_ = 0;
};

class Mutex {
public:
    void lock() {
        unlocked_.wait_until(Stage::heap_wait, [&] { return !held_.exchange(true); });
    }

    void unlock() {
        held_ = false;
        unlocked_.wake_all();
    }

private:
    std::atomic<bool> held_ = false;
    Signal unlocked_;
};

// Admits many shared holders or one exclusive holder, who keeps newcomers out while waiting.
class Gate {
public:
    void enter(bool exclusive) {
        entrance_.lock();
        if (exclusive) {
            emptied_.wait_until(Stage::heap_wait, [&] { return sharers_ == 0; });
        } else {
            sharers_++;
            entrance_.unlock();
        }
    }

    void leave(bool exclusive) {
        if (exclusive)
            entrance_.unlock();
        else if (--sharers_ == 0)
            emptied_.wake_all();
    }

private:
    Mutex entrance_;
    std::atomic<int> sharers_ = 0;
    Signal emptied_;
};

} // namespace parallel_copy
