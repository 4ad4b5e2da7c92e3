// How a hypertable divides its rows. Its dimensions make a grid of cells, none of which lies in two of
// TimescaleDB's chunks: the grid has the lines at which new chunks end, and those at which old ones do.
#pragma once

#include "model/input_plan.hpp"

namespace parallel_copy {

inline constexpr std::size_t max_dimensions = 4;

// In TimescaleDB's units. The coordinates of dimensions that a table lacks are 0.
using Point = std::array<int64, max_dimensions>;

struct Dimension {
    AttrNumber attribute;
    Oid type;
    Oid collation;
    Oid hash_function; // Invalid for one that is divided by value.
    int64 interval;
    int64 last_start; // Of the last interval.
    PlanRange cuts;   // Where chunks end within an interval.
};

struct Cell {
    Point key; // Its lowest corner.
    Oid leaf;
};

struct Hyperspace {
    // Both ends are included.
    struct Extent {
        int64 low;
        int64 high;
    };

    std::span<const Dimension> dimensions;
    std::span<const int64> cuts; // In order for each dimension.
    std::span<const Cell> cells; // Those that get rows.

    bool exists() const { return !dimensions.empty(); }
    bool has_dimension(AttrNumber attribute) const {
        return std::ranges::count(dimensions, attribute, &Dimension::attribute) > 0;
    }
    // Whether the check is the one that holds a chunk to its range in some dimension.
    bool is_bound(const ConstrCheck& check, Relation chunk, Relation hypertable) const;
    // Nothing for a coordinate that is within an interval of overflowing.
    std::optional<Extent> extent_around(const Dimension& dimension, int64 coordinate) const;
    Point far_corner(const Point& corner) const;
};

bool is_time_type(Oid type);

class CellLocator {
public:
    explicit CellLocator(const Hyperspace& space);

    // Returns false if a time is null, or is one that only TimescaleDB can place, such as infinity.
    bool locate(const TupleTableSlot& row);

    // These are about the row that was located last.
    const Point& corner() const { return corner_; }
    bool has_moved() const { return has_moved_; }
    // Makes the next row count as in another cell.
    void forget() { axes_[0].extent = nowhere; }

    // Invalid if the row has all its times.
    AttrNumber null_time_of(const TupleTableSlot& row) const;

private:
    static constexpr Hyperspace::Extent nowhere{1, 0};

    struct Axis {
        const Dimension* dimension;
        FmgrInfo hash;
        Hyperspace::Extent extent;
    };

    static std::optional<int64> coordinate_of(Axis& axis, Datum value, bool is_null);
    bool move(std::size_t axis, int64 coordinate);

    const Hyperspace& space_;
    std::span<Axis> axes_;
    Point corner_{};
    bool has_moved_ = false;
};

} // namespace parallel_copy
