#include "run/row_relay.hpp"

#include "server/bypass/parallel_guards.hpp"

namespace parallel_copy {

void RowRelay::take(const ParcelLabel& label) {
    if (!rest_)
        rest_ = chunks_.chunk(label.chunk);
    apart_from_workers(crew_.context(), [&] { load_parcel(parcels_.open(label)); });
    parcels_.give_back(label);
}

void RowRelay::load_parcel(std::span<const char> parcel) {
    const auto* first = reinterpret_cast<const DecodedRow*>(parcel.data());
    const auto* end = reinterpret_cast<const DecodedRow*>(parcel.data() + parcel.size());
    Chunk rest = rest_.value_or(Chunk{});
    Chunk decoded = rest;
    const DecodedRow* row = first;
    for (; row != end && row->size > 0; row = row->next())
        row->remove_from(rest);
    decoded.rows -= rest.rows;

    if (decoded.rows > 0)
        load(decoded, first);
    bool ends_chunk = row != end;
    if (ends_chunk && (rest.rows > 0 || chunks_.chunk(rest.number).rows == 0))
        load(rest, nullptr);
    rest_ = ends_chunk ? std::nullopt : std::optional(rest);
}

void RowRelay::load(const Chunk& part, const DecodedRow* rows) {
    inbox_.send(Message::rows_done, bytes_of(sink_.load_part(part, rows)));
}

} // namespace parallel_copy
