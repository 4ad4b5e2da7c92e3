#include "rows/chunk_reader.hpp"

#include "exchange/shared_file.hpp"

extern "C" {
#include "access/parallel.h"
#include "utils/guc.h"
}

namespace parallel_copy {

ChunkReader::ChunkReader(const Exchange& exchange, const Executor& executor, MessageSink& leader)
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

void ChunkReader::begin(const Chunk& chunk) {
    chunk_rows_ = rows_left_ = chunk.is_header ? 0 : chunk.rows;
    excluded_rows_ = 0;
    defaults_.supply(exchange_.sequence_values(chunk.number)
                         .first(exchange_.chunks.slot(chunk.number).sequence_value_count));
    decoder_.begin(chunk, data_of(chunk));
    if (chunk.is_header)
        decoder_.match_header();
}

void ChunkReader::record_sequence_demand(const Chunk& chunk) {
    // The rows' notices come when they are loaded. The caller's nesting level ends this setting.
    set_config_option("client_min_messages", "error", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
                      false);
    defaults_.record_demand(exchange_.sequence_values(chunk.number));
    decoder_.begin(chunk, data_of(chunk));
    router_.clear();
    MemoryContext outer = MemoryContextSwitchTo(row_memory_);
    for (uint32 row = 0; row < chunk.rows && !chunk.is_header; row++) {
        CHECK_FOR_INTERRUPTS();
        MemoryContextReset(row_memory_);
        decoder_.rehearse_row(router_.slot()->tts_values, router_.slot()->tts_isnull);
    }
    MemoryContextSwitchTo(outer);
}

bool ChunkReader::route(RoutedRow& row) {
    if (!router_.passes_where()) {
        excluded_rows_++;
        return false;
    }
    row.table = router_.find_table();
    return true;
}

void ChunkReader::skip_row() {
    decoder_.report_skipped_row(leader_);
    // The leader learns at once that it has passed REJECT_LIMIT, and must not show what later rows raise.
    if (!IsParallelWorker() && exchange_.chunks.has_failed())
        rows_left_ = 0;
}

} // namespace parallel_copy
