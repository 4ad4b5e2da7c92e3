// Loads chunks: runs the row program over each, and stores the rows that come out.
#pragma once

#include "exchange/chunk_queue.hpp"

namespace parallel_copy {

class Sink {
public:
    // Needed before load() if the demand for draws varies.
    virtual void post_demand(const Chunk& /*chunk*/) {}
    // Its messages end with Message::chunk_done, unless the chunk is abandoned.
    virtual void load(const Chunk& chunk) = 0;
    // Ends a round: writes out what the merge and the leader's pass will read.
    virtual void drain() {}
    virtual void close() = 0;

protected:
    ~Sink() = default;
};

} // namespace parallel_copy
