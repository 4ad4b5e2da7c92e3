#include "rows/row_program.hpp"

#include "model/assignments.hpp"
#include "server/bypass/data_errors.hpp"
#include "server/errors.hpp"

extern "C" {
#include "access/parallel.h"
#include "utils/guc.h"
}

namespace parallel_copy {

RowProgram::RowProgram(const LoadPlan& plan, const Executor& executor, MakeReader make_reader,
                       const ChunkQueue& chunks, DrawnValues& draws, Outbox& leader)
    : chunks_(chunks), draws_(draws), target_(executor.target),
      row_memory_(GetPerTupleMemoryContext(executor.estate)), position_(plan.input, executor.relation()),
      defaults_(plan, executor),
      assigner_(plan.input.assignments.empty() ? nullptr
                                               : make<Assigner>(plan, executor, defaults_, position_)),
      router_(plan, executor), converter_(plan.input.kernel), draft_(router_.slot()),
      reader_(*make_reader({plan, reading_columns(plan.input, executor.relation()), defaults_, position_,
                            leader, plan.route.sink == SinkKind::rows})),
      direct_(reader_.direct_reader()) {}

const char* RowProgram::data_of(const Chunk& chunk) {
    position_.move_to(chunk.line_before);
    if (large_row_chunk_ != chunk.number)
        large_row_.release();
    if (!chunk.in_file)
        return chunks_.ring().data() + chunk.offset;

    if (std::exchange(large_row_chunk_, chunk.number) != chunk.number)
        chunks_.take_large_row(chunk, large_row_);
    return large_row_.data();
}

void RowProgram::release_large_row() {
    if (!std::exchange(large_row_chunk_, std::nullopt))
        return;
    position_.move_to(position_.line);
    router_.clear();
    MemoryContextReset(row_memory_);
    large_row_.release();
}

void RowProgram::begin_decoding(const Chunk& chunk) {
    Chunk converted = chunk;
    data_ = converter_.convert(converted, data_of(chunk));
    text_offset_ = chunk.text_offset;
    reader_.begin(converted, data_);
}

void RowProgram::begin(const Chunk& chunk) {
    chunk_rows_ = rows_left_ = chunk.is_header ? 0 : chunk.rows;
    excluded_rows_ = 0;
    defaults_.supply(draws_.entries(chunk.number));
    begin_decoding(chunk);
    if (chunk.is_header)
        reader_.match_header();
    needs_drafts_ = may_read_directly() &&
                    (router_.needs_executor_for_all() || assigner_ != nullptr || direct_->leaves_gaps());
    if (needs_drafts_ && !direct_->decoded_columns().empty())
        draft_.plan_gaps(direct_->decoded_columns(), defaults_);
}

void RowProgram::begin_rehearsal(const Chunk& chunk) {
    // The rows' notices come when they are loaded. The caller's nesting level ends this setting.
    set_config_option("client_min_messages", "error", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
                      false);
    rows_left_ = chunk.is_header ? 0 : chunk.rows;
    defaults_.record_demand(draws_.room(chunk.number));
    begin_decoding(chunk);
    router_.clear();
}

void RowProgram::rehearse_rows() {
    MemoryContext outer = MemoryContextSwitchTo(row_memory_);
    while (has_rows()) {
        CHECK_FOR_INTERRUPTS();
        rows_left_--;
        MemoryContextReset(row_memory_);
        fill_absent_columns(reader_.rehearse_row(router_.slot()->tts_values, router_.slot()->tts_isnull));
    }
    MemoryContextSwitchTo(outer);
}

void RowProgram::end_rehearsal(const Chunk& chunk) {
    draws_.set(chunk.number, DrawnValues::State::demand_posted, defaults_.values_used());
}

// Input functions and expressions refuse values with codes of every class. A default that fails would fail
// for every row, and so would a sequence.
std::optional<Reject> RowProgram::reject_row(const ErrorData& error) {
    const bool is_in_expression =
        position_.assigned != nullptr && error.sqlerrcode != ERRCODE_SEQUENCE_GENERATOR_LIMIT_EXCEEDED;
    bool is_bad_value = (position_.column != nullptr || is_in_expression) &&
                        is_data_error(error.sqlerrcode) && error.sqlerrcode != ERRCODE_INSUFFICIENT_PRIVILEGE;
    if (comes_from_storage(error) || defaults_.has_failed() || is_reading_directly_ || is_open_quote(error) ||
        !(is_bad_value || is_rejectable(error)) || !reader_.abandon_row())
        return std::nullopt;

    Reject reject = reject_for(error);
    reject.line = position_.line;
    reject.row = row_text();
    if (position_.column != nullptr)
        reject.column = position_.column;
    else if (is_in_expression)
        reject.column = std::exchange(position_.assigned, nullptr);
    return reject;
}

bool RowProgram::route(RoutedRow& row) {
    if (!router_.passes_where()) {
        excluded_rows_++;
        return false;
    }
    // A partition stays open for later rows, whatever becomes of this one.
    ResourceOwner row_owner = std::exchange(CurrentResourceOwner, lasting_owner_);
    row.table = router_.find_table();
    CurrentResourceOwner = row_owner;
    return true;
}

void RowProgram::note_skipped_row() {
    // The leader learns at once that it has passed REJECT_LIMIT, and must not show what later rows raise.
    if (!IsParallelWorker() && chunks_.has_failed())
        rows_left_ = 0;
}

} // namespace parallel_copy
