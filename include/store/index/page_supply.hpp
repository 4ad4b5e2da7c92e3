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

    // Returns a page to overwrite, and its lock. About "to_come" more will be needed.
    Buffer take(std::size_t to_come);
    // Frees the spare pages, as if VACUUM had deleted them.
    void close();

private:
    bool stock_up(std::size_t to_come);
    Buffer claim_next();

    Relation index_;
    Relation table_;
    std::size_t taken_ = 0;
    BlockNumber next_ = 0;
    BlockNumber end_ = 0;
};

} // namespace parallel_copy
