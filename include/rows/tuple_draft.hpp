// A tuple that a reader forms in place before its row is complete.
//
// The reader appends the values that its decoders give, in the order of the target's columns, and lists them
// in the row's slot. Each other column is a gap. All that could be noticed, from input functions to checks,
// then runs on the slot as for any row, and at last the gaps are closed. A value of fixed size has its place
// kept. One of variable size moves the columns after it, unless it is a constant.
#pragma once

#include "rows/column_defaults.hpp"
#include "rows/tuple_former.hpp"

namespace parallel_copy {

class TupleDraft {
public:
    // The most that the gaps of a row take of TupleData::room.
    static constexpr std::size_t room_for_gaps = TOAST_TUPLE_THRESHOLD;

    // For each column of the target, that of a leaf. Empty if the leaf lays its rows out in another way.
    using Places = std::span<const uint16>;

    explicit TupleDraft(TupleTableSlot* row);

    // "is_decoded" says which columns the reader appends. Call for each chunk, as its file may give other
    // columns, and constants become known.
    void plan_gaps(std::span<const bool> is_decoded, const ColumnDefaults& defaults);
    Places places_in(ResultRelInfo* leaf, const TupleFormer& former) const;

    // The room is maximally aligned, and has TupleFormer::room_needed bytes.
    void begin(char* room) { data = {room + header_room_, TOAST_TUPLE_THRESHOLD - header_room_}; }
    std::size_t room_used() const { return header_room_ + data.size; }

    // In place of appending a value at "out". Returns where the next one goes. "seems_null" is only a guess.
    [[gnu::always_inline]] char* leave_gap(std::size_t column, char* out, bool seems_null) {
        Gap& gap = gaps_[column];
        gap.start = out - data.start;
        gap.has_place = gap.size > 0 && !seems_null;
        if (!gap.has_place)
            return out;
        clear_padding(out);
        out = data.start + gap.place();
        if (gap.constant != nullptr)
            copy_value(out, gap.constant, gap.size);
        return out + gap.size;
    }

    // Takes the complete row, in the leaf's layout. Returns false if it has to be formed anew, in which case
    // its values are intact.
    [[gnu::always_inline]] bool close_gaps(Places places, const DataLayout& leaf, const TupleTableSlot& row) {
        data.infomask |= constants_infomask_;
        for (const uint16 column : open_columns_) {
            const Gap& gap = gaps_[column];
            const std::size_t place = places[column];
            if (gap.has_place == row.tts_isnull[place])
                return lay_out_rest(gap.start, leaf.part(place), row.tts_values + place,
                                    row.tts_isnull + place);
            if (gap.has_place && gap.is_by_value)
                store_att_byval(data.start + gap.place(), row.tts_values[place], gap.size);
            else if (gap.has_place)
                copy_value(data.start + gap.place(), DatumGetPointer(row.tts_values[place]), gap.size);
        }
        return true;
    }

    TupleData data{}; // Without a list of nulls.
    Datum* const values;
    bool* const nulls;
    bool has_deferred_fields = false; // They wait for RowReader::read_deferred().

private:
    struct Gap {
        std::size_t place() const { return (start + alignment_mask) & ~uint32{alignment_mask}; }

        const char* constant; // As a tuple holds it.
        uint16 size;          // Zero if no place is kept.
        uint8 alignment_mask;
        bool is_by_value;
        // In the current row.
        bool has_place;
        uint32 start;
    };

    bool keep_constant(std::size_t column, Datum value, std::size_t& used);
    bool lay_out_rest(std::size_t start, DataLayout rest, const Datum* rest_values, const bool* rest_nulls);

    TupleDesc columns_;
    DataLayout layout_;
    std::size_t header_room_;
    std::span<Gap> gaps_;        // By column.
    Array<uint16> open_columns_; // The gaps whose values differ from row to row.
    std::span<char> constants_;
    uint16 constants_infomask_ = 0;
    std::span<char> spare_;
};

} // namespace parallel_copy
