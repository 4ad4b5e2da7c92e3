// Gives a B-tree new pages. The server extends its file by one at a time, and workers would queue for that.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "storage/buf.h"
}

namespace parallel_copy {

class PageSupply {
public:
    PageSupply(Relation index, Relation table) : index_(index), table_(table) {}

    // Returns an empty page, locked for writing. About "to_come" more will be needed.
    Buffer take(std::size_t to_come);
    // Leaves the spare pages to the free space map.
    void close();

private:
    bool stock_up(std::size_t to_come);

    Relation index_;
    Relation table_;
    std::size_t taken_ = 0;
    BlockNumber next_ = 0;
    BlockNumber end_ = 0;
};

} // namespace parallel_copy
