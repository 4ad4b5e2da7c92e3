#include "run/chunk_reader.hpp"

#include "exchange/shared_file.hpp"
#include "server/bypass/data_errors.hpp"
#include "server/errors.hpp"

extern "C" {
#include "access/parallel.h"
#include "utils/guc.h"
}

namespace parallel_copy {

ChunkReader::ChunkReader(const Exchange& exchange, const Executor& executor, Outbox& leader)
    : exchange_(exchange), leader_(leader), target_(executor.target),
      row_memory_(GetPerTupleMemoryContext(executor.estate)), position_(exchange.plan, executor.relation()),
      defaults_(exchange.plan, executor), router_(exchange.plan, executor),
      decoder_(exchange.plan, executor, defaults_, position_) {}

const char* ChunkReader::data_of(const Chunk& chunk) {
    position_.move_to(chunk.line_before);
    if (large_row_chunk_ != chunk.number)
        large_row_.release();
    if (!chunk.in_file)
        return exchange_.ring + chunk.offset;

    if (std::exchange(large_row_chunk_, chunk.number) != chunk.number) {
        large_row_.resize(chunk.size + input_padding);
        SharedFile file = SharedFile::open(exchange_, FileKind::large_row, chunk.number);
        file.read(0, large_row_.span().first(chunk.size));
        file.close();
        SharedFile::remove(exchange_, FileKind::large_row, chunk.number);
    }
    return large_row_.data();
}

void ChunkReader::release_large_row() {
    if (!std::exchange(large_row_chunk_, std::nullopt))
        return;
    position_.move_to(position_.line);
    router_.clear();
    MemoryContextReset(row_memory_);
    large_row_.release();
}

void ChunkReader::begin_decoding(const Chunk& chunk) {
    data_ = data_of(chunk);
    text_offset_ = chunk.text_offset;
    decoder_.begin(chunk, data_);
}

void ChunkReader::begin(const Chunk& chunk) {
    chunk_rows_ = rows_left_ = chunk.is_header ? 0 : chunk.rows;
    excluded_rows_ = 0;
    defaults_.supply(exchange_.sequence_values(chunk.number)
                         .first(exchange_.chunks.slot(chunk.number).sequence_value_count));
    begin_decoding(chunk);
    if (chunk.is_header)
        decoder_.match_header();
}

void ChunkReader::begin_rehearsal(const Chunk& chunk) {
    // The rows' notices come when they are loaded. The caller's nesting level ends this setting.
    set_config_option("client_min_messages", "error", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
                      false);
    rows_left_ = chunk.is_header ? 0 : chunk.rows;
    defaults_.record_demand(exchange_.sequence_values(chunk.number));
    begin_decoding(chunk);
    router_.clear();
}

void ChunkReader::rehearse_rows() {
    MemoryContext outer = MemoryContextSwitchTo(row_memory_);
    while (has_rows()) {
        CHECK_FOR_INTERRUPTS();
        rows_left_--;
        MemoryContextReset(row_memory_);
        decoder_.rehearse_row(router_.slot()->tts_values, router_.slot()->tts_isnull);
    }
    MemoryContextSwitchTo(outer);
}

// Input functions refuse values with codes of every class. A default that fails would fail for every row.
std::optional<Reject> ChunkReader::reject_row(const ErrorData& error) {
    bool is_bad_value = position_.column != nullptr && is_data_error(error.sqlerrcode) &&
                        error.sqlerrcode != ERRCODE_INSUFFICIENT_PRIVILEGE;
    if (comes_from_storage(error) || defaults_.has_failed() || is_open_quote(error) ||
        !(is_bad_value || is_rejectable(error)) || !decoder_.abandon_row())
        return std::nullopt;

    Reject reject = reject_for(error);
    reject.line = position_.line;
    reject.row = row_text();
    if (position_.column != nullptr)
        reject.column = position_.column;
    return reject;
}

bool ChunkReader::route(RoutedRow& row) {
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

void ChunkReader::skip_row() {
    decoder_.report_skipped_row(leader_);
    // The leader learns at once that it has passed REJECT_LIMIT, and must not show what later rows raise.
    if (!IsParallelWorker() && exchange_.chunks.has_failed())
        rows_left_ = 0;
}

} // namespace parallel_copy
