#include "rows/chunk_converter.hpp"

namespace parallel_copy {

const char* ChunkConverter::convert(Chunk& chunk, const char* data) {
    if (!OidIsValid(chunk.conversion))
        return data;
    if (converted_chunk_ != chunk.number) {
        const ByteTable* table = tables_.of(chunk.conversion, chunk.encoding);
        if (table == nullptr)
            elog(ERROR, "conversion function %u has no table", chunk.conversion);
        text_.reserve(ByteTable::room_for(chunk.size) + input_padding);
        text_.resize(convert_bytes(*table, data, chunk.size, text_.data(), kernel_));
        converted_chunk_ = chunk.number;
    }
    chunk.conversion = InvalidOid;
    chunk.size = text_.size();
    return text_.data();
}

} // namespace parallel_copy
