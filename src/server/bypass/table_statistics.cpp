#include "server/bypass/table_statistics.hpp"

namespace parallel_copy {

void without_statistics(Relation table, Action action) {
    auto* counters = std::exchange(table->pgstat_info, nullptr);
    bool enabled = std::exchange(table->pgstat_enabled, false);
    PG_TRY();
    action();
    PG_FINALLY();
    table->pgstat_info = counters;
    table->pgstat_enabled = enabled;
    PG_END_TRY();
}

} // namespace parallel_copy
