#include "exchange/parcels.hpp"

namespace parallel_copy {

std::span<char> Parcels::parcel(std::size_t worker, uint64 number) const {
    return bytes_.subspan((worker * parcels_of_a_worker + number % parcels_of_a_worker) * parcel_size,
                          parcel_size);
}

std::span<char> Parcels::open(const ParcelLabel& label) const {
    return parcel(label.worker, shelves_[label.worker].given_back).first(label.size);
}

void Parcels::give_back(const ParcelLabel& label) const {
    shelves_[label.worker].given_back++;
    shelves_[label.worker].emptied.wake_all();
}

// The leader reads in the order of the chunks, so the worker that it waits for gets all its parcels back.
void ParcelPacker::take_next() {
    flush();
    Parcels::Shelf& shelf = parcels_.shelves_[worker_];
    shelf.emptied.wait_until(Stage::leader_wait,
                             [&] { return shelf.sent - shelf.given_back < Parcels::parcels_of_a_worker; });
    parcel_ = parcels_.parcel(worker_, shelf.sent);
}

void ParcelPacker::flush() {
    if (used_ == 0)
        return;
    parcels_.shelves_[worker_].sent++;
    parcel_ = {};
    leader_.send(Message::parcel,
                 bytes_of(ParcelLabel{chunk_, worker_, static_cast<uint32>(std::exchange(used_, 0))}));
}

} // namespace parallel_copy
