// Decodes a row of text straight into the data of its tuple, which spares listing its fields and values. It
// runs nothing but our own decoders, so a row that it declines can be read again.
#pragma once

#include "format/text/field_splitter.hpp"
#include "format/text/respeller.hpp"
#include "format/text/row_tally.hpp"
#include "rows/row_reader.hpp"

namespace parallel_copy {

// What both ways of reading a row use.
struct TextTools {
    TextTools(const InputPlan& input, TupleDesc table, const ColumnDefaults& defaults,
              ErrorPosition& position, Outbox& leader)
        : plan(input), columns(table), log(input, table, leader),
          splitter(input, table, defaults, position, log), respeller(input, table, log), tally(input, log) {}

    const InputPlan& plan;
    TupleDesc columns;
    EvidenceLog log;
    FieldSplitter splitter;
    Respeller respeller;
    RowTally tally;
    const char* tail =
        nullptr; // Where the file's last rows begin, until the leader is told. Else past the chunk.
};

// Whether a field that is passed over has nothing worth loading.
bool may_drop(const Field& field, Unnamed may_hold);

class DirectDecoder : public DirectReader {
public:
    // For the instructions that the processor has.
    static DirectDecoder* make_fastest(TextTools& tools, types::Surroundings& surroundings);
    DirectDecoder(TextTools& tools, types::Surroundings& surroundings);

    void expect(std::span<const FieldColumn> fields, std::span<const FieldPlan> plans,
                const ColumnDefaults& defaults);
    // Call for each chunk. Unescaped text is put at "scratch".
    void begin(bool chunk_is_suitable, char* scratch);

    std::span<const bool> decoded_columns() const override { return is_decoded_; }
    bool leaves_gaps() const override { return leaves_gaps_; }

    // The fields that have no decoder or no column, in the order of the input. These, and those with an echo,
    // are kept as the last draft had them.
    std::span<const uint16> deferred_numbers() const { return deferred_numbers_.span(); }
    std::span<const Field> deferred_fields() const { return deferred_fields_; }
    char* after_deferred_fields() const { return after_deferred_fields_; }

protected:
    ~DirectDecoder() = default;
    // The draft is null for a row that is whole.
    template <bool tolerant, bool drafts>
    bool decode(TupleData& data, TupleDraft* draft);

private:
    static constexpr uint16 no_field = UINT16_MAX;

    struct Column {
        FastType type;
        bool needs_tidying;
        bool is_required;
        uint16 field;
        int32 typmod;
        ValueRule rule;
    };

    enum class Appended : uint8 { value, null, nothing };

    bool forgives(RowEnds row, char* scratch);
    template <bool tolerant>
    bool defer(const RowEnds& row, std::size_t number, char*& scratch);
    Appended append_respelled(const Column& column, std::string_view text, char*& out, uint16& infomask,
                              Datum& value);

    TextTools& tools_;
    FieldSplitter& splitter_;
    types::Surroundings& surroundings_;
    char* scratch_ = nullptr;
    std::span<Column> columns_;
    std::span<uint16> null_columns_;
    std::span<const FieldPlan> fields_;
    std::span<bool> is_decoded_;
    Array<uint16> deferred_numbers_;
    Array<uint16> operand_numbers_; // Those of them that have no column.
    Array<uint16> echoed_numbers_;  // Fields that are decoded, and also have an echo.
    char* after_deferred_fields_ = nullptr;
    bool defers_ = false;
    std::span<Field> deferred_fields_;
    bool leaves_gaps_ = false;
    bool passes_over_fields_ = false;
    bool is_possible_ = false; // With this table and these fields.
};

} // namespace parallel_copy
