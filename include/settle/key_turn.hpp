// Keeps loads that settle duplicates from deadlocking over their keys.
//
// INSERT takes keys in the order of its rows. A round takes them index by index, and locks the rows that it
// updates only afterwards. No order of the indexes would mend that, as the rounds of two loads end at
// different rows. So a round does not wait while it holds any of its keys: in its turn, it first makes sure
// that nobody is writing one, and if somebody is, it gives up the turn and waits. To other loads, it is then
// like an INSERT that starts late and takes no time.
#pragma once

#include "settle/leader_pass.hpp"

extern "C" {
#include "storage/lock.h"
}

namespace parallel_copy {

class KeyTurn {
public:
    // Call when the round's runs are written. It does nothing for a load that neither stores keys on trial
    // nor passes unchanged rows.
    KeyTurn(const LoadPlan& plan, const SharedKeys& shared, LeaderPass& pass, uint64 end_line);

    void end_merge() { release(Phase::merge); }
    void end_pass() { release(Phase::pass); }

private:
    enum class Phase : uint16 { merge = 1, pass };

    struct Lock {
        Phase phase;
        LOCKTAG tag;
        LOCKMODE mode;
        bool is_held;
    };

    void list_locks(Phase phase, bool exclusive);
    void acquire();
    const Lock* try_to_acquire();
    void release(Phase phase);
    void release_all();

    Oid target_;
    Array<Lock> locks_;
};

} // namespace parallel_copy
