// Converts the chunks that the leader has left in their file's encoding.
#pragma once

#include "exchange/chunk_queue.hpp"
#include "server/conversion_table.hpp"

namespace parallel_copy {

class ChunkConverter {
public:
    explicit ChunkConverter(Kernel kernel) : kernel_(kernel) {}

    // Returns the chunk's text in the database's encoding, and corrects the chunk to match. The text is
    // followed by input_padding bytes, and lasts until another chunk is given.
    const char* convert(Chunk& chunk, const char* data);

private:
    Kernel kernel_;
    ConversionTable tables_;
    Array<char> text_;
    std::optional<uint64> converted_chunk_; // One that is rehearsed is read twice.
};

} // namespace parallel_copy
