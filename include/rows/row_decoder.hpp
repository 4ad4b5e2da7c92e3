// Turns the rows of a chunk into the values of the target's columns.
#pragma once

#include "exchange/messages.hpp"
#include "rows/fast_values.hpp"
#include "rows/field_splitter.hpp"

namespace parallel_copy {

class RowDecoder {
public:
    RowDecoder(const LoadPlan& plan, const Executor& executor, ColumnDefaults& defaults,
               ErrorPosition& position);

    void look_up_functions();

    // The data must be followed by input_padding readable bytes.
    void begin(const Chunk& chunk, const char* data);
    void match_header() { splitter_.match_header(scratch_.data()); }

    // Sets every column, and returns false for a row that ON_ERROR skips. The values last until the next
    // call, or until the current memory context is reset.
    bool decode_row(Datum* values, bool* nulls);

    // Tells the leader of the row that was just skipped.
    void report_skipped_row(MessageSink& leader) const;

private:
    struct Column {
        FastType fast_type;
        AttrNumber index; // From 0.
        int32 typmod;
    };

    struct Reader {
        FmgrInfo function;
        Oid parameter;
    };

    bool decode_text_row(Datum* values, bool* nulls);
    bool call_input_function(std::size_t number, const Field& field, Datum* values, bool* nulls);
    [[noreturn]] void raise_missing_field(std::size_t number) const;

    void decode_binary_row(Datum* values, bool* nulls);
    Datum call_receive_function(std::size_t number, int32 size);
    const char* column_name(std::size_t number) const;

    const LoadPlan& plan_;
    TupleDesc descriptor_;
    ColumnDefaults& defaults_;
    ErrorPosition& position_;
    FieldSplitter splitter_;
    std::span<Column> columns_;
    std::span<Reader> readers_;
    std::size_t scratch_overhead_ = 4 * input_padding;
    Array<char> scratch_;

    const char* binary_next_ = nullptr;
    const char* binary_end_ = nullptr;
    StringInfoData argument_; // For the server's input and receive functions.

    SkippedRow skipped_{};
    std::string_view skipped_value_;
    FastValues fast_;
};

} // namespace parallel_copy
