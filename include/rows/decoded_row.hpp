// A row that a worker has decoded for the leader's row program, as it lies in a parcel.
#pragma once

#include "exchange/chunk_queue.hpp"
#include "exchange/parcels.hpp"
#include "model/input_plan.hpp"

namespace parallel_copy {

// The leader runs arbitrary code meanwhile, and a worker could not judge the versions of rows that this
// writes, not even in the catalogs. So workers decode only built-in types that depend on nothing but
// InputSettings, and pass other fields on as text.
bool workers_may_decode(Oid type);

// Those that bear on such types. A trigger may change them.
class InputSettings {
public:
    InputSettings();
    bool have_changed() const;

private:
    int date_order_;
    int interval_style_;
    bool array_nulls_;
    const void* zone_;
    const char* abbreviations_;
};

// A datum and a null flag for each column follow, and then the values that are passed by reference.
struct DecodedRow {
    uint64 line;
    uint32 text_size;
    uint32 size; // With all that follows. None ends a chunk, and leaves its other rows to the leader.

    // Takes the row off the front of a chunk.
    void remove_from(Chunk& chunk) const;
    const DecodedRow* next() const {
        return reinterpret_cast<const DecodedRow*>(reinterpret_cast<const char*>(this) + size);
    }
};

class DecodedLayout {
public:
    explicit DecodedLayout(TupleDesc target);

    // The target's, but with text for each type that workers do not decode.
    TupleDesc columns() const { return columns_; }
    bool is_left_as_text(int column) const { return passing_[column] == Passing::as_text; }

    // Returns false if the row is too large for a parcel.
    bool pack(uint64 line, std::size_t text_size, std::span<const FieldPlan> fields, const Datum* values,
              const bool* nulls, ParcelPacker& packer) const;
    // The values point into the row.
    void unpack(const DecodedRow& row, std::span<const FieldPlan> fields, Datum* values, bool* nulls) const;

private:
    enum class Passing : uint8 { by_value, by_reference, as_text };

    TupleDesc columns_;
    std::span<Passing> passing_;
    std::span<std::size_t> sizes_; // Of the row that is being packed, by field.
};

} // namespace parallel_copy
