// The sequences of the columns that the input gives values for: "advance_sequences", and the notice without
// it.
#pragma once

#include "command/request.hpp"

extern "C" {
#include "commands/copy.h"
}

namespace parallel_copy {

class LoadedSequences {
public:
    // Checks the right to move them, if the request asks for that.
    LoadedSequences(Relation target, const InputPlan& input, const Request& request);

    // The load must then show us its values in one of these two ways.
    void watch_load(LoadPlan& plan) const;
    void watch_stock(CopyFromState copy) const;
    // Stock COPY shows all values that it reads, also of rows that it leaves out.
    bool can_watch_stock(CopyFromState copy) const;

    // Call once the load has succeeded, as no rollback sets a sequence back.
    void finish() const;

private:
    void add(Oid sequence, Form_pg_attribute column);
    void report_if_behind(std::size_t number) const;

    bool advances_;
    Array<Oid> sequences_;
    Array<WatchedColumn> columns_;
    ValueWatch* watch_ = nullptr; // Null if there are none.
};

} // namespace parallel_copy
