// Carries rows from the workers to the leader, for tables that only the leader can write. A channel would
// stop a worker within its first chunk, so each has a few large parcels of shared memory, which it fills in
// turn and announces on its channel.
#pragma once

#include "exchange/locks.hpp"
#include "exchange/messages.hpp"
#include "exchange/shared_layout.hpp"

namespace parallel_copy {

class Parcels {
public:
    static constexpr std::size_t parcel_size = std::size_t{512} * 1024;

    Parcels(SharedLayout& layout, std::size_t workers)
        : shelves_(layout.take<Shelf>(workers)),
          bytes_(layout.take<char>(workers * parcels_of_a_worker * parcel_size)) {}

    // For the leader, which must give back every parcel that is announced, wanted or not.
    std::span<char> open(const ParcelLabel& label) const;
    void give_back(const ParcelLabel& label) const;

private:
    friend class ParcelPacker;
    static constexpr std::size_t parcels_of_a_worker = 4;

    struct alignas(64) Shelf {
        std::atomic<uint64> sent = 0;
        std::atomic<uint64> given_back = 0;
        Signal emptied;
    };

    std::span<char> parcel(std::size_t worker, uint64 number) const;

    std::span<Shelf> shelves_;
    std::span<char> bytes_;
};

// A worker's end.
class ParcelPacker {
public:
    ParcelPacker(const Parcels& parcels, int worker, Outbox& leader)
        : parcels_(parcels), worker_(worker), leader_(leader) {}

    void begin(uint64 chunk) { chunk_ = chunk; }

    // Returns maximally aligned room, of at most a parcel's size. May wait for the leader.
    char* allocate(std::size_t size) {
        size = MAXALIGN(size);
        if (unlikely(used_ + size > parcel_.size()))
            take_next();
        return parcel_.data() + std::exchange(used_, used_ + size);
    }

    void flush();

private:
    void take_next();

    const Parcels& parcels_;
    uint32 worker_;
    Outbox& leader_;
    uint64 chunk_ = 0;
    std::span<char> parcel_;
    std::size_t used_ = 0;
};

} // namespace parallel_copy
