#include "source/lane_writer.hpp"

#include "source/damage.hpp"

extern "C" {
#include "utils/guc.h"
}

namespace parallel_copy {
namespace {

// Rows load in order, so files are decompressed at once only as far as their bytes can be kept.
constexpr uint64 max_spill = uint64{256} * 1024 * 1024;

} // namespace

LaneWriter::LaneWriter(Lanes& lanes, std::span<const char> paths, const CrewMember& member, int worker)
    : lanes_(lanes),
      lane_(static_cast<std::size_t>(worker) < lanes.count() ? &lanes.lanes_[worker] : nullptr),
      member_(member), worker_(worker), paths_(paths), path_count_(std::ranges::count(paths, '\0')) {}

const Chunk* LaneWriter::claim_chunk() {
    ChunkQueue& chunks = lanes_.chunks_;
    if (lane_ == nullptr)
        return chunks.claim(worker_);

    // Later chunks wait for the turn of one that is claimed, so that is put off.
    while (work(chunks.unclaimed() == 0)) {
    }
    const uint64 number = chunks.take_number();
    lane_->awaited_chunk = number;
    while (!chunks.is_due(number)) {
        if (!work(true))
            chunks.await(number, Stage::claim,
                         [&] { return chunks.is_due(number) || next_task(true) != Task::none; });
    }
    const Chunk* chunk = chunks.claim(worker_, number);
    if (chunk == nullptr && number_ != Lane::no_file)
        drop_file();
    return chunk;
}

// Without chunks to load, decompression is what holds the load back. Only then is it worth a detour.
LaneWriter::Task LaneWriter::next_task(bool is_idle) const {
    const Lanes::Board& board = *lanes_.board_;
    if (number_ == Lane::no_file) {
        const bool is_any_left = std::max<uint64>(board.first_free, board.first_wanted) < path_count_;
        return is_any_left && (is_idle || board.spares_leader) ? Task::take_file : Task::none;
    }
    if (number_ < board.first_wanted)
        return Task::drop_file;
    if (file_ == nullptr)
        return Task::none;
    if (!room().empty())
        return Task::fill_ring;
    const bool may_spill = lane_->read == 0 && lane_->spilled < max_spill && temp_file_limit < 0;
    return is_idle && may_spill ? Task::spill : Task::none;
}

std::span<char> LaneWriter::room() const {
    // The leader may be ahead, with what it has decompressed itself.
    const uint64 written = lane_->written;
    const uint64 end = lane_->ring_position(written);
    const std::size_t used = end - lane_->ring_position(std::min<uint64>(lane_->read, written));
    const std::size_t offset = end % Lane::capacity;
    return {&lane_->ring[offset],
            std::min({Lane::capacity - used, Lane::capacity - offset, ByteStream::usual_piece})};
}

bool LaneWriter::work(bool is_idle) {
    CHECK_FOR_INTERRUPTS();
    const Task task = next_task(is_idle);
    if (task == Task::none)
        return false;
    in_stage(Stage::decompress, [&] {
        if (task == Task::drop_file)
            drop_file();
        else if (task == Task::take_file)
            take_file();
        else if (!try_ahead([&] { decompress(task == Task::spill); }))
            end_file(Lane::State::failed);
    });
    if (task != Task::drop_file && number_ == lanes_.board_->first_wanted)
        member_.wake_leader();
    return true;
}

void LaneWriter::take_file() {
    const uint64 number = lanes_.board_->first_free.fetch_add(1);
    if (number >= path_count_ || number < lanes_.board_->first_wanted)
        return;
    for (; first_path_ < number; first_path_++)
        take_string(paths_);
    if (paths_.front() == '\0')
        return;

    number_ = number;
    lane_->written = lane_->spilled = lane_->read = lane_->stored_bytes_read = 0;
    lane_->state = Lane::State::flowing;
    const bool is_open = try_ahead([&] {
        // The leader takes the byte-order mark.
        file_ = InputFile::open(paths_.data(), false, {.recognises = true, .has_text_rows = false});
        lane_->stamp = static_cast<FileSource&>(file_->source()).stamp();
        file_->recognise();
    });
    if (!is_open || !file_->is_compressed())
        end_file(Lane::State::failed);
    lane_->file = number;
}

void LaneWriter::decompress(bool spills) {
    ByteStream& content = file_->content();
    std::size_t count = 0;
    if (spills) {
        if (!has_spill_)
            spill_ = SharedFile::create(lanes_.files_, FileKind::unpacked, number_);
        has_spill_ = true;
        count = content.peek(1).size();
        spill_.append(content.unread());
        content.skip(count);
        lane_->spilled += count;
    } else {
        const std::span<char> bytes = room();
        count = content.read_waiting(bytes.data(), bytes.size());
    }
    lane_->stored_bytes_read = file_->bytes_read();
    lane_->written += count;
    if (count == 0)
        end_file(Lane::State::ended);
}

void LaneWriter::end_file(Lane::State state) {
    if (file_ != nullptr)
        std::exchange(file_, nullptr)->close();
    lane_->state = state;
}

// After a bad row the leader may still be reading, and the spill goes with the load's other files.
void LaneWriter::drop_file() {
    if (file_ != nullptr)
        end_file(Lane::State::failed);
    spill_.close();
    if (std::exchange(has_spill_, false) && number_ < lanes_.board_->first_wanted)
        SharedFile::remove(lanes_.files_, FileKind::unpacked, number_);
    number_ = Lane::no_file;
}

} // namespace parallel_copy
