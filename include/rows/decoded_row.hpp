// What a worker that decodes for the leader's row program puts in its parcels, whatever the format.
#pragma once

#include "exchange/parcels.hpp"
#include "rows/row_reader.hpp"

namespace parallel_copy {

// Each is followed by the next, maximally aligned. One of the last three kinds ends the chunk.
struct RelayRecord {
    enum class Kind : uint32 {
        row,      // DecodedRow.
        evidence, // The payload of such a message.
        all_read,
        next_declined, // The leader reads the chunk's other rows. The evidence of the first is given already.
        chunk_declined,
    };

    Kind kind;
    uint32 payload_size;

    static char* append(ParcelPacker& packer, Kind kind, std::size_t payload_size = 0);
    static constexpr bool can_hold(std::size_t size) {
        return sizeof(RelayRecord) + size <= Parcels::parcel_size;
    }

    // The functions of types may write to it.
    std::span<char> payload() { return {reinterpret_cast<char*>(this + 1), payload_size}; }
    RelayRecord* next() { return reinterpret_cast<RelayRecord*>(payload().data() + MAXALIGN(payload_size)); }
};

// It is followed by a datum and a null flag for each column that the input gives, the values that are passed
// by reference, and the deferred steps.
struct DecodedRow {
    enum class Text : uint8 { none, in_chunk, in_record };

    uint64 line;
    uint32 text_offset;
    uint32 text_size;
    uint32 steps_offset;
    Text text;
    Decoded outcome;
};

class DecodedLayout {
public:
    explicit DecodedLayout(const ReaderContext& context)
        : assignments_(context.statement.input.assignments), table_(context.columns) {}

    // The data is what the format's reader gets.
    void begin(std::span<const FieldPlan> fields, std::string_view data);

    // Returns false if the row is too large for a parcel.
    bool pack(Decoded outcome, const ErrorPosition& position, const Datum* values, const bool* nulls,
              std::span<const char> steps, ParcelPacker& packer);
    // Returns the deferred steps. They and the values point into the record.
    std::span<char> unpack(RelayRecord& record, ErrorPosition& position, Datum* values, bool* nulls) const;

private:
    struct Column {
        int16 index;
        int16 length;
        bool is_by_value;
        uint32 size; // Of the value that is being packed by reference.
    };

    std::size_t measure_values(const Datum* values, const bool* nulls);

    const Assignments& assignments_;
    TupleDesc table_;
    Array<Column> columns_;
    std::string_view data_;
};

} // namespace parallel_copy
