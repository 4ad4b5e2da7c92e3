#include "run/row_relay.hpp"

#include "server/bypass/parallel_guards.hpp"

namespace parallel_copy {

void RowRelay::take(const ParcelLabel& label) {
    auto load = [&] {
        bool goes_on = false;
        sink_.run(Stage::heap, [&] { goes_on = load_parcel(label); });
        if (goes_on)
            return;
        chunks_ended_++;
        inbox_.send(Message::rows_done, bytes_of(sink_.end()));
    };
    // The leader may have ended a chunk before the worker did.
    if (label.chunk == chunks_ended_)
        apart_from_workers(crew_.context(), load);
    parcels_.give_back(label);
}

// These three return whether more of the chunk is wanted from the worker.
bool RowRelay::load_parcel(const ParcelLabel& label) {
    if (label.chunk == chunks_begun_) {
        chunks_begun_++;
        sink_.begin(chunks_.chunk(label.chunk));
        if (!can_go_on())
            return false;
    }
    const std::span<char> parcel = parcels_.open(label);
    const auto* end = reinterpret_cast<RelayRecord*>(parcel.data() + parcel.size());
    for (auto* record = reinterpret_cast<RelayRecord*>(parcel.data()); record != end;
         record = record->next()) {
        if (!follow(*record))
            return false;
    }
    return true;
}

bool RowRelay::follow(RelayRecord& record) {
    switch (record.kind) {
    case RelayRecord::Kind::row:
        reader_.supply(record);
        sink_.load_next_row();
        return can_go_on();
    case RelayRecord::Kind::evidence:
        inbox_.send(Message::evidence, record.payload());
        return true;
    case RelayRecord::Kind::next_declined:
    case RelayRecord::Kind::chunk_declined:
        read_rest(record.kind == RelayRecord::Kind::next_declined);
        return false;
    case RelayRecord::Kind::all_read:
        return false;
    }
    pg_unreachable();
}

// Even if the settings change back, a worker would not repeat the evidence that was dropped meanwhile.
bool RowRelay::can_go_on() {
    if (chunks_.has_failed())
        return false;
    distrusts_workers_ |= reader_.settings_have_changed();
    if (distrusts_workers_)
        read_rest(false);
    return !distrusts_workers_;
}

void RowRelay::read_rest(bool has_evidence_of_next) {
    in_stage(Stage::parse, [&] {
        reader_.take_over(has_evidence_of_next);
        sink_.load_other_rows();
    });
}

} // namespace parallel_copy
