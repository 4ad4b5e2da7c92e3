// Decodes a row of text straight into the data of its tuple, which spares listing its fields and values. It
// takes only rows that need nothing but FastValues, raises no error, and leaves any other row unread.
#pragma once

#include "format/text/field_splitter.hpp"
#include "rows/fast_values.hpp"
#include "rows/tuple_former.hpp"

namespace parallel_copy {

class DirectDecoder {
public:
    DirectDecoder(const LoadPlan& plan, TupleDesc columns, FieldSplitter& splitter, FastValues& fast);

    void expect(std::span<const FieldColumn> fields, const ColumnDefaults& defaults);
    // Call for each chunk.
    void begin(bool chunk_is_suitable);

    // Turns false for the rest of a chunk in which too many rows are declined, as those are read twice.
    bool is_worth_trying() const { return credit_ > 0; }

    // Reads the next row into "data", whose start is maximally aligned and has TupleData::room bytes.
    // Unescaped text is put at "scratch".
    bool decode_row(TupleData& data, char* scratch) {
        bool done = (this->*decode_)(data, scratch);
        credit_ += done ? 1 : -cost_of_declining;
        return done;
    }

private:
    static constexpr int cost_of_declining = 2;
    static constexpr int first_credit = 16 * cost_of_declining;
    static constexpr uint16 no_field = UINT16_MAX;

    struct Column {
        FastType type;
        bool has_separators;
        bool is_required;
        uint16 field;
        int32 typmod;
    };

    bool decode(TupleData& data, char* scratch);
    bool decode_portably(TupleData& data, char* scratch);
    bool decode_with_avx2(TupleData& data, char* scratch);
    bool store(const Column& column, const Field& field, char*& out, uint16& infomask);
    bool forgives(RowEnds row, char* scratch);

    const LoadPlan& plan_;
    TupleDesc descriptor_;
    FieldSplitter& splitter_;
    FastValues& fast_;
    bool (DirectDecoder::*decode_)(TupleData&, char*) = &DirectDecoder::decode_portably;
    std::span<Column> columns_;
    std::span<uint16> null_columns_;
    std::span<const FieldColumn> fields_;
    bool passes_over_fields_ = false;
    bool is_strict_;
    bool is_possible_ = false; // With this table and these fields.
    int credit_ = 0;
    Array<char> number_;
};

} // namespace parallel_copy
