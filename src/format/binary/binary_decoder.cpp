// RowDecoder for the binary format.
#include "format/text/row_decoder.hpp"

#include "pure/scan/binary_splitter.hpp"
#include "server/errors.hpp"

namespace parallel_copy {

// The leader passes on a broken row as it is, so that its faults are met in stock's order.
void RowDecoder::decode_binary_row(Datum* values, bool* nulls) {
    position_.move_to(position_.line + 1);
    binary_row_ = binary_next_;
    int count = load_big_endian<int16>(binary_next_);
    binary_next_ += sizeof(int16);
    if (unlikely(count != std::ssize(columns_)))
        ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
                errmsg("row field count is %d, expected %d", count, static_cast<int>(columns_.size())));

    char* scratch = scratch_.data();
    for (int i = 0; i < count; i++) {
        const FieldColumn column = columns_[i];
        auto size = load_big_endian<int32>(binary_next_);
        binary_next_ += sizeof(int32);
        std::ptrdiff_t available = binary_end_ - binary_next_;
        nulls[column.index] = size == -1;

        bool done = size == -1 ? available >= 0 && column.fast_type != FastType::none
                               : size >= 0 && size <= available &&
                                     fast_.from_binary(column.fast_type, column.typmod, binary_next_, size,
                                                       scratch, values[column.index]);
        if (!done)
            values[column.index] = call_receive_function(i, size);
        binary_next_ += std::max(size, 0);
    }
}

Datum RowDecoder::call_receive_function(std::size_t number, int32 size) {
    position_.column = column_name(number);
    if (binary_next_ > binary_end_)
        raise_bad_format("unexpected EOF in COPY data");
    if (size < -1)
        raise_bad_format("invalid field size");

    resetStringInfo(&argument_);
    if (size >= 0) {
        enlargeStringInfo(&argument_, size);
        if (size > binary_end_ - binary_next_)
            raise_bad_format("unexpected EOF in COPY data");
        appendBinaryStringInfo(&argument_, binary_next_, size);
    }
    Reader& reader = readers_[columns_[number].index];
    Datum value = ReceiveFunctionCall(&reader.function, size >= 0 ? &argument_ : nullptr, reader.parameter,
                                      columns_[number].typmod);
    if (argument_.cursor != argument_.len)
        ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
                errmsg("incorrect binary data format"));
    position_.column = nullptr;
    return value;
}

// A row of text is split before any of it is decoded.
bool RowDecoder::abandon_row() {
    if (binary_row_ == nullptr)
        return true;
    Cut cut = BinarySplitter(BinarySplitter::any_count).cut(binary_row_, binary_end_ - binary_row_, true, 1);
    binary_next_ = binary_row_ + cut.rows_end;
    return cut.status != CutStatus::malformed_row;
}

} // namespace parallel_copy
