#include "exchange/chunk_queue.hpp"

namespace parallel_copy {

void ChunkQueue::publish(const Chunk& chunk) {
    Assert(chunk.number == published());
    ChunkSlot& place = slot(chunk.number);
    place.chunk = chunk;
    place.owner = ChunkSlot::no_owner;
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

const Chunk* ChunkQueue::claim(int worker) {
    uint64 number = counters_->claimed.fetch_add(1);
    ChunkSlot& place = slot(number);
    place.changed.wait_until(
        Stage::claim, [&] { return number < published() || counters_->closed || is_abandoned(number); });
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
    slot(number).changed.wait_until(Stage::turn_wait,
                                    [&] { return counters_->turn == number || is_abandoned(number); });
    return !is_abandoned(number);
}

void ChunkQueue::pass_turn(uint64 number) {
    counters_->turn = number + 1;
    slot(number + 1).changed.wake_all();
}

void ChunkQueue::wake_everyone() {
    for (ChunkSlot& place : slots_)
        place.changed.wake_all();
}

} // namespace parallel_copy
