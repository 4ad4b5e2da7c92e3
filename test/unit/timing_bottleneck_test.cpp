#include "pure/timing/bottleneck.hpp"

#include <gtest/gtest.h>

#include <initializer_list>
#include <utility>

namespace parallel_copy {
namespace {

using Spent = std::initializer_list<std::pair<Stage, std::uint64_t>>;

// A process that has the processor whenever it does not wait.
ProcessTimes times_of(Spent spent) {
    ProcessTimes times;
    for (const auto& [stage, time] : spent)
        times.stages[static_cast<std::size_t>(stage)] = time;
    times.cpu = times.total() - times.waiting();
    return times;
}

// Four like workers on sixteen cores.
LoadTimes load_of(Spent leader, Spent each_worker) {
    LoadTimes load{.leader = times_of(leader), .worker_count = 4, .workers_wanted = 4, .cores = 16};
    for (std::size_t i = 0; i < load.worker_count; ++i)
        load.workers += times_of(each_worker);
    return load;
}

LoadTimes load_with_idle_leader(Spent each_worker) {
    return load_of({{Stage::read, 10}, {Stage::worker_wait, 90}}, each_worker);
}

TEST(Bottleneck, IsTheLeadersIfThatSpendsAGoodPartOnOneThing) {
    auto find = [](Stage stage, std::uint64_t time) {
        return find_bottleneck(
            load_of({{stage, time}, {Stage::worker_wait, 100 - time}}, {{Stage::parse, 100 - time}}));
    };
    EXPECT_EQ(find(Stage::input_wait, 40), Bottleneck::input);
    EXPECT_EQ(find(Stage::triggers, 40), Bottleneck::triggers);
    EXPECT_EQ(find(Stage::foreign_keys, 40), Bottleneck::foreign_keys);
    EXPECT_EQ(find(Stage::finish, 40), Bottleneck::single_rows);
    EXPECT_EQ(find(Stage::index_build, 40), Bottleneck::index_build);
    EXPECT_EQ(find(Stage::triggers, 30), Bottleneck::workers_asked_for);
}

TEST(Bottleneck, IsNoneInALeaderThatLoadsRows) {
    EXPECT_EQ(find_bottleneck_in_leader(times_of({{Stage::read, 40}, {Stage::parse, 60}})), std::nullopt);
    EXPECT_EQ(find_bottleneck_in_leader({}), std::nullopt);
}

TEST(Bottleneck, IsTheFeedingOnlyIfWorkersStarve) {
    LoadTimes load =
        load_of({{Stage::read, 90}, {Stage::sequences, 10}}, {{Stage::parse, 40}, {Stage::claim, 60}});
    EXPECT_EQ(find_bottleneck(load), Bottleneck::reading);
    load.leader = times_of({{Stage::read, 20}, {Stage::decompress, 80}});
    EXPECT_EQ(find_bottleneck(load), Bottleneck::decompression);
    const Spent helper{{Stage::parse, 20}, {Stage::decompress, 25}, {Stage::claim, 55}};
    EXPECT_EQ(find_bottleneck(load_of({{Stage::read, 20}, {Stage::worker_wait, 80}}, helper)),
              Bottleneck::decompression);
    EXPECT_EQ(find_bottleneck(load_of({{Stage::read, 95}, {Stage::worker_wait, 5}}, helper)),
              Bottleneck::reading);
    EXPECT_EQ(find_bottleneck(load_of({{Stage::read, 10}, {Stage::sequences, 90}},
                                      {{Stage::parse, 40}, {Stage::leader_wait, 60}})),
              Bottleneck::sequences);
    EXPECT_EQ(find_bottleneck(load_of({{Stage::read, 100}}, {{Stage::parse, 100}})),
              Bottleneck::workers_asked_for);
}

TEST(Bottleneck, IsTheStartOfWorkersThatHaveLittleToDo) {
    EXPECT_EQ(find_bottleneck(load_with_idle_leader({{Stage::setup, 80}, {Stage::parse, 20}})),
              Bottleneck::start_up);
}

TEST(Bottleneck, IsTheMemoryOnlyIfKeysWereSpilled) {
    LoadTimes load =
        load_with_idle_leader({{Stage::parse, 40}, {Stage::index_sort, 30}, {Stage::index_merge, 30}});
    EXPECT_EQ(find_bottleneck(load), Bottleneck::workers_asked_for);
    load.keys_were_spilled = true;
    EXPECT_EQ(find_bottleneck(load), Bottleneck::sort_memory);
}

TEST(Bottleneck, IsTheDiskIfWorkersWithACoreEachDoNotRun) {
    LoadTimes load = load_with_idle_leader({{Stage::parse, 30}, {Stage::heap, 70}});
    load.workers.cpu /= 2;
    EXPECT_EQ(find_bottleneck(load), Bottleneck::disk);
    load.cores = 3;
    EXPECT_EQ(find_bottleneck(load), Bottleneck::cores);
}

TEST(Bottleneck, IsTheNumberOfWorkersOnlyIfCoresAreLeft) {
    LoadTimes load = load_with_idle_leader({{Stage::parse, 100}});
    load.workers_wanted = 8;
    EXPECT_EQ(find_bottleneck(load), Bottleneck::workers_not_started);
    load.cores = 5;
    EXPECT_EQ(find_bottleneck(load), Bottleneck::cores);
}

TEST(Bottleneck, IsTheLeaderIfItWritesMostOfTheTime) {
    LoadTimes load = load_with_idle_leader({{Stage::parse, 30}, {Stage::leader_wait, 70}});
    load.leader = times_of({{Stage::heap, 40}, {Stage::index_merge, 40}, {Stage::worker_wait, 20}});
    EXPECT_EQ(find_bottleneck(load), Bottleneck::writing);
    load.leader = times_of({{Stage::heap, 40}, {Stage::worker_wait, 60}});
    EXPECT_NE(find_bottleneck(load), Bottleneck::writing);
}

TEST(Bottleneck, IsTheirWaitingForEachOther) {
    EXPECT_EQ(find_bottleneck(load_with_idle_leader({{Stage::parse, 50}, {Stage::turn_wait, 50}})),
              Bottleneck::turns);
    EXPECT_EQ(find_bottleneck(load_with_idle_leader({{Stage::parse, 50}, {Stage::heap_wait, 50}})),
              Bottleneck::turns);
}

TEST(Bottleneck, IsOneIndexIfTheOtherWorkersEndEarly) {
    LoadTimes load = load_with_idle_leader({{Stage::parse, 20}});
    load.workers += times_of({{Stage::index_merge, 80}});
    EXPECT_EQ(find_bottleneck(load), Bottleneck::one_index);
}

} // namespace
} // namespace parallel_copy
