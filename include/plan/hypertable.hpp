// A hypertable as TimescaleDB's catalog has it, and the chunks that a load is to write.
#pragma once

#include "model/hyperspace.hpp"
#include "model/obstacle.hpp"

namespace parallel_copy {

class Hypertable {
public:
    // For any table that TimescaleDB manages. It must stay open.
    explicit Hypertable(Relation table);

    // Locks the chunks of these cells, and has TimescaleDB create the missing ones in this order. It may
    // find an obstacle.
    void provide_chunks(std::span<const Point> corners);
    bool has_provided_chunks() const { return has_provided_chunks_; }

    const Hyperspace& space() const { return space_; }

    Obstacle obstacle; // To writing its chunks ourselves.

private:
    Obstacle read_catalog();
    Obstacle read_dimensions();
    void read_cuts(std::span<Dimension> dimensions, std::span<const int32> ids);

    Relation table_;
    int release_ = 0; // The second number of the version.
    int32 id_ = 0;
    Hyperspace space_;
    bool has_provided_chunks_ = false;
};

} // namespace parallel_copy
