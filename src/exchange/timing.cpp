#include "exchange/timing.hpp"

namespace parallel_copy {

void StageTimes::report(uint64 leader_cpu) const {
    static constexpr std::array names = {"claim",      "parse",      "turn_wait",   "exclusive", "heap",
                                         "index_keys", "index_sort", "index_merge", "finish"};
    static_assert(names.size() == static_cast<std::size_t>(Stage::count));
    if (!message_level_is_interesting(DEBUG1))
        return;

    auto milliseconds = [](uint64 elapsed) { return static_cast<double>(elapsed) / 1e6; };
    StringInfoData line;
    initStringInfo(&line);
    for (std::size_t i = 0; i < names.size(); i++)
        appendStringInfo(&line, " %s=%.1f", names[i], milliseconds(totals_[i]));
    elog(DEBUG1, "parallel_copy timing: leader_cpu=%.1f%s", milliseconds(leader_cpu), line.data);
}

} // namespace parallel_copy
