// Decodes a row of text straight into the data of its tuple, which spares listing its fields and values. It
// takes only rows that need nothing but our own decoders.
#pragma once

#include "format/text/field_splitter.hpp"
#include "rows/row_reader.hpp"

namespace parallel_copy {

class DirectDecoder : public DirectReader {
public:
    // For the instructions that the processor has.
    static DirectDecoder* make_fastest(const InputPlan& plan, TupleDesc columns, FieldSplitter& splitter,
                                       types::Surroundings& surroundings);
    DirectDecoder(const InputPlan& plan, TupleDesc columns, FieldSplitter& splitter,
                  types::Surroundings& surroundings);

    void expect(std::span<const FieldColumn> fields, const ColumnDefaults& defaults);
    // Call for each chunk. Unescaped text is put at "scratch".
    void begin(bool chunk_is_suitable, char* scratch);

protected:
    ~DirectDecoder() = default;
    bool decode(TupleData& data);

private:
    static constexpr uint16 no_field = UINT16_MAX;

    struct Column {
        FastType type;
        bool has_separators;
        bool is_required;
        uint16 field;
        int32 typmod;
    };

    bool forgives(RowEnds row, char* scratch);

    const InputPlan& plan_;
    TupleDesc descriptor_;
    FieldSplitter& splitter_;
    types::Surroundings& surroundings_;
    char* scratch_ = nullptr;
    std::span<Column> columns_;
    std::span<uint16> null_columns_;
    std::span<const FieldColumn> fields_;
    bool passes_over_fields_ = false;
    bool is_strict_;
    bool is_possible_ = false; // With this table and these fields.
    Array<char> number_;
};

} // namespace parallel_copy
