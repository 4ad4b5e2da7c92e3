// Reads the rows of a chunk in COPY's binary format.
#pragma once

#include "rows/row_reader.hpp"

namespace parallel_copy {

class BinaryReader final : public RowReader {
public:
    explicit BinaryReader(const ReaderContext& context) : RowReader(context) { initStringInfo(&argument_); }

    void begin(const Chunk& chunk, const char* data) override;
    Decoded read_row(Datum* values, bool* nulls) override;
    bool abandon_row() override;
    std::string_view row_text() const override { return {row_, next_}; }

private:
    Datum call_receive_function(std::size_t number, int32 size);

    const char* row_ = nullptr;
    const char* next_ = nullptr;
    const char* end_ = nullptr;
    StringInfoData argument_;
};

} // namespace parallel_copy
