#include "run/survey_sink.hpp"

#include "format/format.hpp"
#include "rows/tuple_former.hpp"
#include "server/bypass/data_errors.hpp"

namespace parallel_copy {

SurveySink::SurveySink(SharedLoad& load, const Executor& executor, Outbox& leader)
    : plan_(load.plan), chunks_(load.chunks), leader_(leader),
      program_(plan_, executor, format_of(plan_.input).make_reader, load.chunks, load.draws, leader),
      recovery_(program_), locator_(plan_.route.hyperspace),
      room_(make_span<char>(TupleFormer::room_needed)) {}

// An error ends the survey and no more. The load will raise it, unless an earlier row has another.
void SurveySink::load(const Chunk& chunk) {
    auto read = [&] { read_rows(); };
    auto survey = [&] {
        program_.begin(chunk);
        if (!plan_.policy.rejects_rows)
            read_rows();
        while (program_.has_rows())
            recovery_.catch_reject(read);
        program_.end();
    };
    in_stage(Stage::parse, [&] {
        if (ErrorData* error = catch_data_error(survey)) {
            recovery_.recover();
            chunks_.abandon_after(chunk.number);
            leader_.send(Message::failure, bytes_of(Failure{program_.position().line}), pack_report(*error));
        }
    });
    program_.release_large_row();
    leader_.send(Message::chunk_done, bytes_of(ChunkDone{}));
}

void SurveySink::read_rows() {
    while (program_.has_rows()) {
        CHECK_FOR_INTERRUPTS();
        const bool is_drafted = program_.may_read_directly() && program_.draft_row(room_.data());
        RoutedRow row{};
        if (recovery_.contain([&] { return program_.next(row, is_drafted); }))
            note_row(*row.slot);
    }
}

void SurveySink::note_row(const TupleTableSlot& row) {
    MemoryContext outer = MemoryContextSwitchTo(program_.row_memory());
    const bool is_located = locator_.locate(row);
    MemoryContextSwitchTo(outer);
    if (is_located ? !locator_.has_moved() || !cells_.add({locator_.corner()}).second
                   : locator_.null_time_of(row) != InvalidAttrNumber)
        return;
    if (is_located && cells_.size() <= max_cells) {
        leader_.send(Message::cell, bytes_of(locator_.corner()));
        return;
    }
    leader_.send(Message::cell);
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED), errmsg_internal("the survey cannot place a row"));
}

} // namespace parallel_copy
