// Takes the rows of a chunk from their fields to the point where they can be stored: decoders and input
// functions, defaults and drawn values, assignments, WHERE, routing, BEFORE triggers and constraints.
#pragma once

#include "model/reject.hpp"
#include "rows/assigner.hpp"
#include "rows/chunk_converter.hpp"
#include "rows/drawn_values.hpp"
#include "rows/row_reader.hpp"
#include "rows/row_router.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "utils/resowner.h"
}

namespace parallel_copy {

class RowProgram {
public:
    RowProgram(const LoadPlan& plan, const Executor& executor, MakeReader make_reader,
               const ChunkQueue& chunks, DrawnValues& draws, Outbox& leader);

    void begin(const Chunk& chunk);
    void end() { reader_.end(); }
    bool has_rows() const { return rows_left_ > 0; }

    // Decodes the next row, or completes the one just drafted, and finds its table. Returns false if it is
    // skipped or excluded. The row's values last until the next call.
    [[gnu::always_inline]] bool next(RoutedRow& row, bool is_drafted = false) {
        rows_left_--;
        router_.clear();
        if (!row_memory_->isReset || row_memory_->firstchild != nullptr)
            MemoryContextReset(row_memory_);
        TupleTableSlot* slot = router_.slot();
        MemoryContext outer = MemoryContextSwitchTo(row_memory_);
        Decoded decoded = Decoded::row;
        if (!is_drafted)
            decoded = reader_.read_row(slot->tts_values, slot->tts_isnull);
        else if (draft_.has_deferred_fields)
            decoded = reader_.read_deferred(slot->tts_values, slot->tts_isnull);
        fill_absent_columns(decoded);
        if (assigner_ != nullptr && decoded == Decoded::row)
            assigner_->assign(slot->tts_values, slot->tts_isnull);
        MemoryContextSwitchTo(outer);
        if (unlikely(decoded != Decoded::row)) {
            if (decoded == Decoded::bad_row)
                note_skipped_row();
            return false;
        }

        row = {target_, slot};
        needs_executor_ = router_.needs_executor();
        return !needs_executor_ || route(row);
    }

    // Whether to try one of the two below, and which. They return false, and read nothing, for an unusual
    // row.
    bool may_read_directly() const { return direct_ != nullptr && direct_->is_worth_trying(); }
    bool needs_drafts() const { return needs_drafts_; }

    // In place of next() and prepare(), for a row that can go to the target as it is.
    bool read_directly(TupleData& data) {
        is_reading_directly_ = true;
        bool done = direct_->read_row(data);
        is_reading_directly_ = false;
        rows_left_ -= done ? 1 : 0;
        return done;
    }

    // Before next().
    bool draft_row(char* room) {
        draft_.begin(room);
        is_reading_directly_ = true;
        bool done = direct_->draft_row(draft_);
        is_reading_directly_ = false;
        return done;
    }
    TupleDraft& draft() { return draft_; }
    void note_wasted_draft() { direct_->note_wasted_draft(); }

    // Runs triggers and checks constraints. Returns false if a trigger drops the row.
    bool prepare(RoutedRow& row) const { return !needs_executor_ || router_.prepare(row); }

    // These read the chunk without effect, and post the draws that its rows will need. The second can go on
    // after an error.
    void begin_rehearsal(const Chunk& chunk);
    void rehearse_rows();
    void end_rehearsal(const Chunk& chunk);

    // After an error, gets past the current row and describes it. Returns nothing if the row is not at fault.
    std::optional<Reject> reject_row(const ErrorData& error);
    RowText row_text() const {
        std::string_view text = reader_.row_text();
        return {text, text.empty() ? 0 : text_offset_ + (text.data() - data_)};
    }
    // After a chunk, frees what it took if it was too large for the ring.
    void release_large_row();

    // Needed after an error, if rows are to be read again.
    void forget_function_state() { reader_.look_up_functions(); }

    ChunkDone counts(uint64 stored) const { return {chunk_rows_ - rows_left_, stored, excluded_rows_}; }
    MemoryContext row_memory() const { return row_memory_; }
    // In the target's layout, after next().
    TupleTableSlot* values() const { return router_.slot(); }
    RowReader& reader() { return reader_; }
    ErrorPosition& position() { return position_; }
    const ColumnDefaults& defaults() const { return defaults_; }

private:
    const char* data_of(const Chunk& chunk);
    void begin_decoding(const Chunk& chunk);
    bool route(RoutedRow& row);
    void note_skipped_row();

    void fill_absent_columns(Decoded decoded) {
        if (decoded == Decoded::row ||
            (decoded == Decoded::bad_row && versions::skipped_rows_evaluate_defaults)) {
            defaults_.fill_absent(router_.slot()->tts_values, router_.slot()->tts_isnull);
            if (assigner_ != nullptr)
                assigner_->take_draws();
        }
    }

    const ChunkQueue& chunks_;
    DrawnValues& draws_;
    ResultRelInfo* target_;
    MemoryContext row_memory_;
    ResourceOwner lasting_owner_ = CurrentResourceOwner;
    ErrorPosition position_;
    ColumnDefaults defaults_;
    Assigner* assigner_; // Null without the option "set".
    RowRouter router_;
    ChunkConverter converter_;
    TupleDraft draft_;

    const char* data_ = nullptr;
    uint64 text_offset_ = 0;
    uint32 chunk_rows_ = 0;
    uint32 rows_left_ = 0;
    uint64 excluded_rows_ = 0;
    bool needs_executor_ = false;
    bool needs_drafts_ = false;
    bool is_reading_directly_ = false; // An error then is about no row, and would come again.
    Array<char> large_row_;
    std::optional<uint64> large_row_chunk_;
    RowReader& reader_;
    DirectReader* direct_; // Null if the format has none.
};

} // namespace parallel_copy
