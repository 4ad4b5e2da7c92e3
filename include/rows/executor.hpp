// The executor's state for inserting into the target, in one process.
#pragma once

#include "model/load_plan.hpp"

extern "C" {
#include "executor/execPartition.h"
}

namespace parallel_copy {

struct Executor {
    explicit Executor(const LoadPlan& plan);
    void close() const;

    // For statement triggers of updates. The target's own has its generated columns set up for insertion.
    ResultRelInfo* update_target() const;
    Relation relation() const { return target->ri_RelationDesc; }

    EState* estate;
    ResultRelInfo* target;
    ModifyTableState* modify;
    PartitionTupleRouting* routing = nullptr;
    bool has_chunks; // The target is a hypertable.
    List* where = NIL;

private:
    void connect_foreign_target() const;
    void disconnect_foreign_leaves(const LoadPlan& plan);
};

} // namespace parallel_copy
