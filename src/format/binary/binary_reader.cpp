#include "format/binary/binary_reader.hpp"

#include "pure/scan/binary_splitter.hpp"
#include "server/errors.hpp"

namespace parallel_copy {

void BinaryReader::begin(const Chunk& chunk, const char* data) {
    prepare_for(chunk, data);
    row_ = next_ = data;
    end_ = data + chunk.size;
}

// The leader passes on a broken row as it is, so that its faults are met in stock's order.
Decoded BinaryReader::read_row(Datum* values, bool* nulls) {
    position_.move_to(position_.line + 1);
    row_ = next_;
    int count = load_big_endian<int16>(next_);
    next_ += sizeof(int16);
    if (unlikely(count != std::ssize(columns_)))
        ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
                errmsg("row field count is %d, expected %d", count, static_cast<int>(columns_.size())));

    char* scratch = scratch_.data();
    for (int i = 0; i < count; i++) {
        const FieldColumn column = columns_[i];
        auto size = load_big_endian<int32>(next_);
        next_ += sizeof(int32);
        std::ptrdiff_t available = end_ - next_;
        nulls[column.index] = size == -1;

        bool done = size == -1 ? available >= 0 && passes_null(column.fast_type)
                               : size >= 0 && size <= available &&
                                     decode_binary(column.fast_type, {surroundings_, column.typmod, next_,
                                                                      static_cast<std::size_t>(size), scratch,
                                                                      values[column.index]});
        if (!done)
            values[column.index] = call_receive_function(i, size);
        next_ += std::max(size, 0);
    }
    return Decoded::row;
}

Datum BinaryReader::call_receive_function(std::size_t number, int32 size) {
    position_.column = column_name(number);
    if (next_ > end_)
        raise_bad_format("unexpected EOF in COPY data");
    if (size < -1)
        raise_bad_format("invalid field size");

    resetStringInfo(&argument_);
    if (size >= 0) {
        enlargeStringInfo(&argument_, size);
        if (size > end_ - next_)
            raise_bad_format("unexpected EOF in COPY data");
        appendBinaryStringInfo(&argument_, next_, size);
    }
    TypeFunction& reader = functions_[columns_[number].index];
    Datum value = ReceiveFunctionCall(&reader.function, size >= 0 ? &argument_ : nullptr, reader.parameter,
                                      columns_[number].typmod);
    if (argument_.cursor != argument_.len)
        ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
                errmsg("incorrect binary data format"));
    position_.column = nullptr;
    return value;
}

bool BinaryReader::abandon_row() {
    Cut cut = BinarySplitter(BinarySplitter::any_count).cut(row_, end_ - row_, true, 1);
    next_ = row_ + cut.rows_end;
    return cut.status != CutStatus::malformed_row;
}

} // namespace parallel_copy
