// Has TimescaleDB's library find and create chunks, as its own COPY does. Its SQL has no way to create the
// chunk for a point but to store a row there.
#pragma once

#include "model/hyperspace.hpp"

namespace parallel_copy {

class ChunkProvider {
public:
    // Whether the functions and catalog of release 2.N are as we take them to be. docs/contributing.md says
    // what to compare before a release is added.
    static bool knows(int release) { return release >= 19 && release <= 29; }

    ChunkProvider(int release, int32 hypertable_id, std::size_t dimensions);

    // Invalid if there is none.
    Oid find(const Point& point) const;
    Oid create(const Point& point) const;
    // Returns whether it is still there, and rows may simply be added to its heap.
    bool lock_if_ordinary(Oid chunk) const;

private:
    // As the library has them. A chunk begins with its id.
    struct TheirHypertable;
    struct TheirChunk {
        int32 id;
    };
    struct TheirPoint {
        int16 room;
        uint8 count;
        Point coordinates;
    };

    template <class Lookup>
    Oid ask(const Point& point, Lookup lookup) const;

    int release_;
    uint8 dimensions_;
    const TheirHypertable* hypertable_;
    MemoryContext scratch_ = make_context("parallel_copy chunk");
};

} // namespace parallel_copy
