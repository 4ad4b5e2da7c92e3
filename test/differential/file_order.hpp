// What stock COPY gives when it takes the input strictly in order.
//
// Stock inserts in batches, one for each partition, and that shows in three ways. A bad row can be
// reported ahead of an earlier row's index error. A partitioned table's AFTER triggers and foreign keys
// run in the order in which batches were flushed. And a short row can land in a gap on an earlier page.
// parallel_copy keeps to the order of the input in all three. No comparison is relaxed for this: stock is
// made to keep that order too, and its outcome must then match in full.
#pragma once

#include "loader.hpp"

namespace differential {

// `batched` is the outcome of the case's ordinary stock load.
Outcome outcome_in_file_order(Loader& loader, const Case& test_case, const Outcome& batched);

} // namespace differential
