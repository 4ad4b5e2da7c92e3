// The server's pg_checksum_page(), compiled from its own header for the processor at hand.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "storage/bufpage.h"
}

namespace parallel_copy {

// As PageSetChecksumInplace(): nobody else may read or change the page meanwhile.
void set_page_checksum(Page page, BlockNumber block);

} // namespace parallel_copy
