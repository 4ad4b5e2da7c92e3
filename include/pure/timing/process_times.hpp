// Where a process's time goes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>

namespace parallel_copy {

enum class Stage : std::uint8_t {
    setup,
    read,
    decompress,
    sequences,
    parse,
    before_triggers,
    heap,
    exclusive,
    write_back,
    index_keys,
    index_sort,
    index_merge,
    index_build,
    finish,
    foreign_keys,
    triggers,
    stock,
    // Waits.
    input_wait,
    worker_wait,
    claim,
    turn_wait,
    heap_wait,
    leader_wait,
    count,
};

inline constexpr std::size_t stage_count = static_cast<std::size_t>(Stage::count);

// In nanoseconds. Each moment counts for one stage.
struct ProcessTimes {
    std::array<std::uint64_t, stage_count> stages{};
    std::uint64_t cpu = 0;

    std::uint64_t operator[](Stage stage) const { return stages[static_cast<std::size_t>(stage)]; }
    std::uint64_t total() const { return std::accumulate(stages.begin(), stages.end(), std::uint64_t{0}); }
    std::uint64_t waiting() const;
    ProcessTimes& operator+=(const ProcessTimes& other);
    ProcessTimes since(const ProcessTimes& start) const;
};

} // namespace parallel_copy
