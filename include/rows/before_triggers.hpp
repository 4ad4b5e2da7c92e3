// Fires the BEFORE triggers for an inserted row: the proved ones as programs, and the rest through the
// server.
#pragma once

#include "model/load_plan.hpp"

namespace parallel_copy {

// A trigger's function gets a tuple, and only a slot that holds one frees it afterwards.
TupleTableSlot* as_trigger_tuple(ResultRelInfo* table, TupleTableSlot* row);

class BeforeTriggers {
public:
    BeforeTriggers(const LoadPlan& plan, EState* estate);

    // Names the table of the next rows. Call it under a resource owner that outlasts the row.
    void open(ResultRelInfo* table) {
        if (table != table_)
            switch_to(table);
    }

    // Returns false if the row is dropped. Otherwise "row" becomes another slot, and the given one is
    // unchanged.
    bool fire(TupleTableSlot*& row);

private:
    struct Member;
    struct Chain;

    void switch_to(ResultRelInfo* table);
    Chain* make_chain(ResultRelInfo* table, const LeafPlan& leaf) const;
    bool fire_chain(TupleTableSlot*& row) const;
    bool fire_in_server(ResultRelInfo* table, TupleTableSlot*& row) const;
    bool fire_proved(Member& member, TupleTableSlot* row) const;

    const LoadPlan& plan_;
    EState* estate_;
    std::span<Chain*> chains_; // By leaf.
    ResultRelInfo* table_ = nullptr;
    Chain* chain_ = nullptr; // Null if none of the table's triggers is proved.
    uint32 untimed_rows_ = 0;
    uint32 sample_interval_ = 1;
};

} // namespace parallel_copy
