// Reads the rows of a chunk, up to the point where they are ready to be stored.
#pragma once

#include "exchange/exchange.hpp"
#include "format/text/row_decoder.hpp"
#include "model/reject.hpp"
#include "rows/row_router.hpp"

extern "C" {
#include "utils/resowner.h"
}

namespace parallel_copy {

class ChunkReader {
public:
    ChunkReader(const Exchange& exchange, const Executor& executor, Outbox& leader);

    void begin(const Chunk& chunk);
    bool has_rows() const { return rows_left_ > 0; }

    // Decodes the next row and finds its table. Returns false if it is skipped or excluded. The row's values
    // last until the next call.
    [[gnu::always_inline]] bool next(RoutedRow& row) {
        rows_left_--;
        router_.clear();
        if (!row_memory_->isReset || row_memory_->firstchild != nullptr)
            MemoryContextReset(row_memory_);
        TupleTableSlot* slot = router_.slot();
        MemoryContext outer = MemoryContextSwitchTo(row_memory_);
        Decoded decoded = decoder_.decode_row(slot->tts_values, slot->tts_isnull);
        MemoryContextSwitchTo(outer);
        if (unlikely(decoded != Decoded::row)) {
            if (decoded == Decoded::bad_row)
                skip_row();
            return false;
        }

        row = {target_, slot};
        needs_executor_ = router_.needs_executor();
        return !needs_executor_ || route(row);
    }

    // In place of next() and prepare(), for a row that can go to the target as it is. Returns false, and
    // reads nothing, for any other.
    bool may_read_directly() const {
        return decoder_.may_decode_directly() && !router_.needs_executor_for_all();
    }
    bool read_directly(TupleData& data) {
        bool done = decoder_.decode_directly(data);
        rows_left_ -= done ? 1 : 0;
        return done;
    }

    // Runs triggers and checks constraints. Returns false if a trigger drops the row.
    bool prepare(RoutedRow& row) const { return !needs_executor_ || router_.prepare(row); }

    // These read the chunk without effect, and list the sequence values that its rows will take. The second
    // can go on after an error.
    void begin_rehearsal(const Chunk& chunk);
    void rehearse_rows();

    // After an error, gets past the current row and describes it. Returns nothing if the row is not at fault.
    std::optional<Reject> reject_row(const ErrorData& error);
    RowText row_text() const {
        std::string_view text = decoder_.row_text();
        return {text, text.empty() ? 0 : text_offset_ + (text.data() - data_)};
    }
    // After a chunk, frees what it took if it was too large for the ring.
    void release_large_row();

    // Needed after an error, if rows are to be read again.
    void forget_function_state() { decoder_.look_up_functions(); }

    ChunkDone counts(uint64 stored) const { return {chunk_rows_ - rows_left_, stored, excluded_rows_}; }
    MemoryContext row_memory() const { return row_memory_; }
    ErrorPosition& position() { return position_; }
    const ColumnDefaults& defaults() const { return defaults_; }

private:
    const char* data_of(const Chunk& chunk);
    void begin_decoding(const Chunk& chunk);
    bool route(RoutedRow& row);
    void skip_row();

    const Exchange& exchange_;
    Outbox& leader_;
    ResultRelInfo* target_;
    MemoryContext row_memory_;
    ResourceOwner lasting_owner_ = CurrentResourceOwner;
    ErrorPosition position_;
    ColumnDefaults defaults_;
    RowRouter router_;

    const char* data_ = nullptr;
    uint64 text_offset_ = 0;
    uint32 chunk_rows_ = 0;
    uint32 rows_left_ = 0;
    uint64 excluded_rows_ = 0;
    bool needs_executor_ = false;
    Array<char> large_row_;
    std::optional<uint64> large_row_chunk_;
    RowDecoder decoder_;
};

} // namespace parallel_copy
