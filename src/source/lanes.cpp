#include "source/lanes.hpp"

namespace parallel_copy {

void Lanes::open(uint64 first) {
    for (Lane& lane : lanes_)
        lane.file = Lane::no_file;
    board_->first_free = board_->first_wanted = first;
    board_->spares_leader = false;
}

bool Lanes::reach(uint64 file) {
    pass_to(file);
    if (board_->spares_leader)
        return true;
    for (uint64 free = board_->first_free; free <= file;) {
        if (board_->first_free.compare_exchange_weak(free, file + 1))
            return false;
    }
    return true;
}

void Lanes::pass_to(uint64 file) {
    if (file <= board_->first_wanted)
        return;
    const uint64 before = board_->first_wanted.exchange(file);
    for (const Lane& lane : lanes_) {
        if (lane.file >= before && lane.file < file)
            chunks_.wake(lane.awaited_chunk);
    }
}

void LaneReader::leave_lane() {
    spill_.close();
    if (lanes_ != nullptr)
        std::exchange(lanes_, nullptr)->pass_to(file_ + 1);
}

std::size_t LaneReader::fetch(char* bytes, std::size_t size) {
    const bool is_urgent = std::exchange(is_urgent_, false);
    std::size_t count = lanes_ != nullptr ? take_from_lane(bytes, size) : 0;
    if (count == 0 && !exhausted_ && (lanes_ == nullptr || is_urgent))
        count = take_own(bytes, size);
    fetched_ += count;
    return count;
}

std::size_t LaneReader::take_from_lane(char* bytes, std::size_t size) {
    const auto lane =
        std::ranges::find_if(lanes_->lanes_, [&](const Lane& any) { return any.file == file_; });
    if (lane == lanes_->lanes_.end())
        return 0;
    if (lane->stamp != stamp_) {
        leave_lane();
        return 0;
    }

    const Lane::State state = lane->state; // Before the bytes, which then are all that it speaks of.
    const std::size_t count = copy_from(*lane, {bytes, size});
    stored_bytes_read_ = lane->stored_bytes_read;
    if (lane->read.exchange(fetched_ + count) != fetched_ + count)
        lanes_->chunks_.wake(lane->awaited_chunk);
    if (count == 0 && state != Lane::State::flowing) {
        exhausted_ = state == Lane::State::ended;
        leave_lane();
    }
    return count;
}

std::size_t LaneReader::copy_from(Lane& lane, std::span<char> bytes) {
    const uint64 written = lane.written;
    if (written <= fetched_)
        return 0;
    std::size_t count = std::min<uint64>(bytes.size(), written - fetched_);
    const uint64 spill_end = Lane::capacity + lane.spilled;
    if (fetched_ >= Lane::capacity && fetched_ < spill_end) {
        if (!spill_.is_open())
            spill_ = SharedFile::open(lanes_->files_, FileKind::unpacked, file_);
        count = std::min<uint64>(count, spill_end - fetched_);
        spill_.read(fetched_ - Lane::capacity, bytes.first(count));
        return count;
    }
    const std::size_t offset = lane.ring_position(fetched_) % Lane::capacity;
    count = std::min(count, Lane::capacity - offset);
    std::memcpy(bytes.data(), &lane.ring[offset], count);
    return count;
}

std::size_t LaneReader::take_own(char* bytes, std::size_t size) {
    while (own_.position() < fetched_ && !own_.peek(1).empty())
        own_.skip(std::min<uint64>(own_.unread().size(), fetched_ - own_.position()));
    if (own_.position() < fetched_)
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("a file of the pattern changed while it was read"));
    const std::size_t count = own_.read_waiting(bytes, size);
    exhausted_ = count == 0;
    return count;
}

} // namespace parallel_copy
