// The leader's steps for a row that another extension is to store: all that come before its triggers, and
// under on_error reject the checks too, since that extension's own refusal ends the load.
#pragma once

#include "rows/row_recovery.hpp"
#include "settle/handed_rows.hpp"

namespace parallel_copy {

class Handover {
public:
    Handover(const LoadPlan& plan, const HandoverPlan& handover, const Executor& executor,
             RowProgram& program, Outbox& leader)
        : plan_(plan), handover_(handover), target_(executor.relation()), program_(program), leader_(leader),
          recovery_(program), rows_(plan, handover, executor) {}

    void load_next_row();
    HandedRows& rows() { return rows_; }
    void close();

private:
    bool read_row();
    std::optional<Reject> catch_reject(Action read);

    const LoadPlan& plan_;
    const HandoverPlan& handover_;
    Relation target_;
    RowProgram& program_;
    Outbox& leader_;
    RowRecovery recovery_;
    HandedRows rows_;
};

} // namespace parallel_copy
