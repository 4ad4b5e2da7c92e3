// What a format gives the row program: the rows of a chunk, as values of the target's columns.
#pragma once

#include "exchange/chunk_queue.hpp"
#include "exchange/messages.hpp"
#include "model/error_position.hpp"
#include "rows/tuple_draft.hpp"
#include "rows/types/table.hpp"

namespace parallel_copy {

// The column that a field of the input goes to.
struct FieldColumn {
    FastType fast_type;
    AttrNumber index; // From 0. Negative for a field that is passed over.
    int32 typmod;
};

enum class Decoded : uint8 {
    row,
    blank_line,
    bad_row, // One that ON_ERROR skips.
};

// Reads a row straight into the data of its tuple. It raises no error, and leaves any unusual row unread.
class DirectReader {
public:
    // Turns false for the rest of a chunk in which too many rows are declined, as those are read twice.
    bool is_worth_trying() const { return credit_ > 0; }

    // The data's start is maximally aligned, and has TupleData::room bytes.
    bool read_row(TupleData& data) {
        bool done = try_row(data);
        credit_ += done ? 1 : -cost_of_declining;
        return done;
    }

    // The same for a row that needs more than its decoders, and so is complete only later.
    bool draft_row(TupleDraft& draft) {
        bool done = try_draft(draft);
        credit_ += done ? 1 : -cost_of_declining;
        return done;
    }
    void note_wasted_draft() { credit_ -= 1 + cost_of_declining; }

    // By column, whether a draft gets its value from the reader's decoders. Empty if the format makes none.
    virtual std::span<const bool> decoded_columns() const { return {}; }
    // Whether the chunk's rows can only be drafted, as some column has an expression or an input function.
    virtual bool leaves_gaps() const { return false; }

protected:
    ~DirectReader() = default;
    void begin_chunk(bool is_suitable) { credit_ = is_suitable ? first_credit : 0; }
    virtual bool try_row(TupleData& data) = 0;
    // As try_row(), but it sets the draft's values and nulls in place of listing null columns, and calls
    // leave_gap() for each column that it does not decode.
    virtual bool try_draft(TupleDraft& /*draft*/) { return false; }

private:
    static constexpr int cost_of_declining = 2;
    static constexpr int first_credit = 16 * cost_of_declining;

    int credit_ = 0;
};

struct ReaderContext {
    const Statement& statement;
    TupleDesc columns; // With the operands.
    ColumnDefaults& defaults;
    ErrorPosition& position;
    Outbox& leader;
    bool types_may_change = false; // Where the leader stores row after row, a trigger may run any command.
};

class RowReader {
public:
    // The data is followed by input_padding readable bytes.
    virtual void begin(const Chunk& chunk, const char* data) = 0;
    // After the last row, unless that was only a rehearsal.
    virtual void end() {}
    // For a chunk that is a header.
    virtual void match_header() {}

    // Sets the columns that the input gives. The values last until the next call, or until the current memory
    // context is reset.
    virtual Decoded read_row(Datum* values, bool* nulls) = 0;
    // May do no more than it takes to evaluate the same defaults.
    virtual Decoded rehearse_row(Datum* values, bool* nulls) { return read_row(values, nulls); }
    // Sets the columns of a drafted row whose fields were left for their input functions.
    virtual Decoded read_deferred(Datum* /*values*/, bool* /*nulls*/) { return Decoded::row; }
    // Null if the format has none.
    virtual DirectReader* direct_reader() { return nullptr; }

    // Gets past a row whose reading has failed. Returns false if its end cannot be found, or it is not at
    // fault.
    virtual bool abandon_row() = 0;
    virtual std::string_view row_text() const = 0;

    // Also drops what the types' functions have kept.
    void look_up_functions();
    // Until the next look-up, the reader calls whatever is put here.
    FmgrInfo& function_of(AttrNumber attribute) { return functions_[attribute - 1].function; }

protected:
    struct TypeFunction {
        FmgrInfo function;
        Oid parameter;
    };

    // An operand that gets a field besides that field's own column.
    struct Echo {
        std::size_t field;
        FieldColumn column;
    };

    explicit RowReader(const ReaderContext& context);
    ~RowReader() = default;

    // Returns true if the chunk's file has other fields than the last.
    bool prepare_for(const Chunk& chunk, const char* data);
    const char* column_name(std::size_t field) const { return name_of(columns_[field]); }
    const char* name_of(const FieldColumn& column) const;

    const InputPlan& plan_;
    const Policy& policy_;
    TupleDesc descriptor_;
    ColumnDefaults& defaults_;
    ErrorPosition& position_;
    std::span<const FieldPlan> fields_;
    std::span<FieldColumn> all_columns_; // For each field of the plan.
    std::span<FieldColumn> columns_;     // For those of the current file.
    Array<Echo> echoes_;                 // In the current file.
    std::span<TypeFunction> functions_;  // By column.
    Array<char> scratch_;
    types::Surroundings surroundings_;

private:
    std::span<FieldColumn> used_columns_; // By column, with a negative index unless some field goes there.
    MemoryContext function_memory_;
    std::size_t most_uses_ = 1; // Of one field.
    bool has_file_ = false;
    bool counts_characters_ = false; // For every value of some column.
    std::size_t scratch_overhead_ = 4 * input_padding;
};

using MakeReader = RowReader* (*)(const ReaderContext& context);

} // namespace parallel_copy
