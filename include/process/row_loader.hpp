// Loads chunks in the leader, a row at a time, for tables that workers cannot load.
#pragma once

#include "rows/chunk_reader.hpp"
#include "rows/row_inserter.hpp"

namespace parallel_copy {

class RowLoader {
public:
    RowLoader(const Exchange& exchange, const Executor& executor, MessageSink& leader);

    // Raises the error of a bad row.
    void load(const Chunk& chunk);
    void close() { inserter_.close(); }

private:
    void load_rows(const Chunk& chunk);

    const LoadPlan& plan_;
    const Executor& executor_;
    MessageSink& leader_;
    ChunkReader reader_;
    RowInserter inserter_;
};

} // namespace parallel_copy
