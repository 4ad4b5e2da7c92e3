// A worker's side of its lane. It decompresses between chunks, and while it waits for one.
#pragma once

#include "exchange/crew.hpp"
#include "source/input_file.hpp"

namespace parallel_copy {

class LaneWriter {
public:
    // "paths" are the plan's packed_paths.
    LaneWriter(Lanes& lanes, std::span<const char> paths, const CrewMember& member, int worker);

    // In place of ChunkQueue::claim().
    const Chunk* claim_chunk();

private:
    enum class Task : uint8 { none, drop_file, take_file, fill_ring, spill };

    Task next_task(bool is_idle) const;
    std::span<char> room() const;
    bool work(bool is_idle);
    void take_file();
    void decompress(bool spills);
    void end_file(Lane::State state);
    void drop_file();

    Lanes& lanes_;
    Lane* lane_; // Null if there are fewer lanes than workers.
    const CrewMember& member_;
    int worker_;
    std::span<const char> paths_; // From that of first_path_ on.
    uint64 first_path_ = 0;
    uint64 path_count_;
    uint64 number_ = Lane::no_file;
    InputFile* file_ = nullptr; // Until it has ended.
    SharedFile spill_;
    bool has_spill_ = false;
};

} // namespace parallel_copy
