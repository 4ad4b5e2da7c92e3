// What the server's conversion to the database's encoding makes of each byte, for an encoding of single
// bytes.
#pragma once

#include "server/memory.hpp"

#include "pure/scan/byte_table.hpp"

namespace parallel_copy {

class ConversionTable {
public:
    // Null if no table can stand for the function. The result lasts until another function is asked for.
    const ByteTable* of(Oid function, int encoding);

private:
    bool fill();

    Oid function_ = InvalidOid;
    int encoding_ = -1;
    bool is_usable_ = false;
    ByteTable table_;
};

} // namespace parallel_copy
