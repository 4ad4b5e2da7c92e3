#include "exchange/chunk_queue.hpp"

namespace parallel_copy {

ChunkQueue::ChunkQueue(SharedLayout& layout, std::size_t slots, std::size_t ring_bytes, SharedFileSet* files)
    : counters_(layout.take_one<Counters>()), slots_(layout.take<Slot>(slots)),
      ring_(layout.take<char>(ring_bytes + input_padding).first(ring_bytes)), files_(files) {}

void ChunkQueue::take_large_row(const Chunk& chunk, Array<char>& bytes) const {
    bytes.resize(chunk.size + input_padding);
    SharedFile file = SharedFile::open(files_, FileKind::large_row, chunk.number);
    file.read(0, bytes.span().first(chunk.size));
    file.close();
    SharedFile::remove(files_, FileKind::large_row, chunk.number);
}

void ChunkQueue::publish(const Chunk& chunk) {
    Assert(chunk.number == published());
    Slot& place = slot(chunk.number);
    place.chunk = chunk;
    place.owner = no_owner;
    counters_->published = chunk.number + 1;
    place.changed.wake_all();
}

void ChunkQueue::close() {
    counters_->closed = true;
    wake_everyone();
}

void ChunkQueue::reopen() {
    counters_->claimed = published();
    counters_->closed = false;
}

const Chunk* ChunkQueue::claim(int worker, uint64 number) {
    Slot& place = slot(number);
    place.changed.wait_until(Stage::claim, [&] { return is_due(number); });
    if (number >= published() || is_abandoned(number))
        return nullptr;
    place.owner = worker;
    return &place.chunk;
}

void ChunkQueue::abandon_after(uint64 number) {
    uint64 last = counters_->last_wanted;
    while (number < last && !counters_->last_wanted.compare_exchange_weak(last, number)) {
    }
    wake_everyone();
}

bool ChunkQueue::await_turn(uint64 number) {
    return await(number, Stage::turn_wait, [&] { return counters_->turn == number; });
}

void ChunkQueue::pass_turn(uint64 number) {
    counters_->turn = number + 1;
    wake(number + 1);
}

void ChunkQueue::wake_everyone() {
    for (Slot& place : slots_)
        place.changed.wake_all();
}

} // namespace parallel_copy
