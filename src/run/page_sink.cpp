#include "run/page_sink.hpp"

#include "format/format.hpp"
#include "format/text/hints.hpp"
#include "run/row_placer.hpp"
#include "server/bypass/data_errors.hpp"

extern "C" {
#include "access/parallel.h"
}

namespace parallel_copy {

PageSink::PageSink(SharedLoad& load, const Executor& executor, Outbox& leader, int process)
    : plan_(load.plan), executor_(executor), chunks_(load.chunks), leader_(leader),
      program_(plan_, executor, format_of(plan_.input).make_reader, load.chunks, load.draws, leader),
      batch_(plan_, load.heaps, load.chunks), indexes_(plan_, load.keys, executor.estate, process),
      keys_(plan_.route, leader),
      texts_(plan_.keeps_row_texts() ? make<RowTextWriter>(load.files, process, plan_.needs_whole_row_texts())
                                     : nullptr),
      filler_(plan_, executor, program_, batch_, texts_, keys_, load.chunks, leader),
      indexer_(plan_.route, executor.estate, indexes_, keys_, filler_.screen(), program_.position(), leader),
      packer_(plan_.route.is_temporary && IsParallelWorker()
                  ? make<ParcelPacker>(load.parcels, process, leader)
                  : nullptr) {
    program_.position().row_finder = texts_;
}

// Loading the chunk will meet any error again, after the rows before it.
void PageSink::post_demand(const Chunk& chunk) {
    program_.position().show();
    in_stage(Stage::parse, [&] { demand_error_ = catch_data_error([&] { filler_.rehearse(chunk); }); });
    program_.position().hide();
    if (demand_error_ != nullptr)
        program_.forget_function_state();
    program_.end_rehearsal(chunk);
}

void PageSink::load(const Chunk& chunk) {
    stored_count_ = 0;
    program_.position().show();
    ErrorData* error = catch_data_error([&] { load_rows(chunk); });
    if (error == nullptr)
        error = demand_error_;
    if (error != nullptr)
        report_failure(chunk, error);
    program_.position().hide();
    program_.release_large_row();

    if (!chunks_.is_abandoned(chunk.number))
        leader_.send(Message::chunk_done, bytes_of(program_.counts(stored_count_)));
    if (!chunks_.has_failed())
        indexes_.make_room_for_chunk();
}

void PageSink::load_rows(const Chunk& chunk) {
    step_ = Step::reading;
    in_stage(Stage::parse, [&] { program_.begin(chunk); });
    bool wanted = true;
    do {
        step_ = Step::reading;
        in_stage(Stage::parse, [&] { wanted = filler_.fill(chunk.number); });
        wanted = wanted && store_batch(chunk.number, !program_.has_rows());
    } while (wanted && program_.has_rows());
    if (wanted)
        program_.end();
}

void PageSink::report_failure(const Chunk& chunk, ErrorData* error) {
    chunks_.abandon_after(chunk.number);
    Failure failure{program_.position().line, program_.defaults().ran_out(), !IsParallelWorker()};

    if (step_ == Step::reading) {
        add_hint(*error, plan_.input, executor_.relation(), program_.position());
        if (ErrorData* earlier = catch_data_error([&] { store_batch(chunk.number, false); })) {
            error = earlier;
            failure = {program_.position().line, false, !IsParallelWorker()};
        }
    }
    // Others may be waiting for a lock that the error left held.
    if (step_ == Step::writing)
        ReThrowError(error);
    if (!chunks_.is_abandoned(chunk.number))
        leader_.send(Message::failure, bytes_of(failure), pack_report(*error));
}

// Returns false if the chunk is abandoned.
bool PageSink::store_batch(uint64 chunk, bool ends_chunk) {
    ErrorPosition& position = program_.position();
    uint64 last_line = position.line;
    position.move_to(last_line);
    step_ = Step::writing;
    bool wanted = true;
    if (packer_ != nullptr) {
        packer_->begin(chunk);
        send_batch(batch_, filler_.doubtful_lines().span(), *packer_);
    } else {
        wanted = batch_.write(chunk, ends_chunk);
    }
    step_ = Step::indexing;
    if (!wanted)
        return false;
    stored_count_ += batch_.rows().size();
    if (packer_ == nullptr)
        indexer_.add(batch_, filler_.doubtful_lines().span());
    batch_.clear();
    filler_.doubtful_lines().clear();
    position.move_to(last_line);
    return true;
}

void PageSink::drain() {
    if (packer_ == nullptr)
        indexes_.drain(chunks_.has_failed());
    if (texts_ != nullptr) {
        texts_->flush();
        texts_->close();
    }
    leader_.send(Message::drained);
}

void PageSink::close() {
    indexes_.close();
    batch_.close();
    filler_.close();
}

} // namespace parallel_copy
