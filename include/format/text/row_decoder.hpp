// Turns the rows of a chunk into the values of the target's columns.
#pragma once

#include "exchange/messages.hpp"
#include "format/text/direct_decoder.hpp"

namespace parallel_copy {

enum class Decoded : uint8 {
    row,
    blank_line,
    bad_row, // One that ON_ERROR skips.
};

class RowDecoder {
public:
    RowDecoder(const LoadPlan& plan, const Executor& executor, ColumnDefaults& defaults,
               ErrorPosition& position);

    void look_up_functions();

    // The data must be followed by input_padding readable bytes.
    void begin(const Chunk& chunk, const char* data);
    void match_header() { splitter_.match_header(scratch_.data()); }

    // Sets every column. The values last until the next call, or until the current memory context is reset.
    Decoded decode_row(Datum* values, bool* nulls);
    // A faster way for ordinary rows. Returns false if decode_row() must take the row.
    bool decode_directly(TupleData& data) { return direct_.decode_row(data, scratch_.data()); }
    bool may_decode_directly() const { return direct_.is_worth_trying(); }
    // Does no more than it takes to evaluate the same defaults.
    void rehearse_row(Datum* values, bool* nulls);

    // Gets past a row whose decoding has failed. Returns false if its end cannot be found.
    bool abandon_row();
    std::string_view row_text() const {
        return binary_row_ != nullptr ? std::string_view(binary_row_, binary_next_)
                                      : position_.row.value_or("");
    }

    // Tells the leader of the row that was just skipped.
    void report_skipped_row(Outbox& leader) const;

private:
    struct Reader {
        FmgrInfo function;
        Oid parameter;
    };

    void expect(std::span<const FieldPlan> fields);

    template <bool tolerant>
    Decoded decode_text_row(Datum* values, bool* nulls);
    bool is_blank_line() const;
    bool decode_number(std::size_t number, const Field& field, char*& scratch, Datum* values, bool* nulls);
    bool pad_row(std::size_t count, Datum* values, bool* nulls);
    // "text" is what the function gets in place of the field's own.
    bool call_input_function(std::size_t number, const Field& field, std::string_view text, Datum* values,
                             bool* nulls);
    void point_at(std::size_t number, const Field& field);
    bool skip_row(std::size_t number, const Field& field);

    void decode_binary_row(Datum* values, bool* nulls);
    Datum call_receive_function(std::size_t number, int32 size);
    const char* column_name(std::size_t number) const;

    const LoadPlan& plan_;
    TupleDesc descriptor_;
    ColumnDefaults& defaults_;
    ErrorPosition& position_;
    FieldSplitter splitter_;
    MemoryContext function_memory_;
    bool tolerant_ = false;
    bool counts_characters_ = false;     // For every value of some column.
    std::optional<int> marked_encoding_; // If the chunk has invalid bytes.
    std::span<const FieldPlan> fields_;
    std::span<FieldColumn> all_columns_; // For each field of the plan.
    std::span<FieldColumn> columns_;     // For those of the current file.
    std::span<Reader> readers_;          // By column.
    std::size_t scratch_overhead_ = 4 * input_padding;
    Array<char> scratch_;
    Array<char> number_;

    const char* binary_row_ = nullptr;
    const char* binary_next_ = nullptr;
    const char* binary_end_ = nullptr;
    StringInfoData argument_; // For the server's input and receive functions.

    SkippedRow skipped_{};
    std::string_view skipped_value_;
    FastValues fast_;
    DirectDecoder direct_;
};

} // namespace parallel_copy
