// The leader's reader while workers decode for it. It gives the rows that they supply, and leaves any others
// to the format's own reader, which so words every error of the input.
#pragma once

#include "rows/decoded_row.hpp"
#include "rows/row_reader.hpp"

namespace parallel_copy {

class RelayReader final : public RowReader {
public:
    RelayReader(const ReaderContext& context, RowReader& own);

    // For the next begin(), whose chunk must start with these rows and count no others.
    void supply(const DecodedRow* rows) { supplied_ = rows; }

    void begin(const Chunk& chunk, const char* data) override;
    void match_header() override { own_.match_header(); }
    Decoded read_row(Datum* values, bool* nulls) override;
    bool abandon_row() override;
    std::string_view row_text() const override { return next_ != nullptr ? text_ : own_.row_text(); }

private:
    void convert_text(int column, Datum& value, bool is_null);

    RowReader& own_;
    DecodedLayout layout_;
    InputSettings workers_settings_;
    Array<int> text_columns_; // In the order of the fields.
    const DecodedRow* supplied_ = nullptr;
    const DecodedRow* next_ = nullptr; // Null while the format's reader reads.
    Chunk rest_;
    const char* rest_data_ = nullptr;
    std::string_view text_;
};

} // namespace parallel_copy
