// Feeds the leader's RowSink with the rows that workers decode, and with those that they leave, in the order
// of the input. The sink runs outside parallel mode while the workers go on.
#pragma once

#include "run/row_sink.hpp"

namespace parallel_copy {

class RowRelay final : public ParcelTaker {
public:
    RowRelay(const SharedLoad& load, const Crew& crew, RowSink& sink, Outbox& inbox)
        : chunks_(load.chunks), parcels_(load.parcels), crew_(crew), sink_(sink),
          reader_(sink.relay_reader()), inbox_(inbox) {}

    void take(const ParcelLabel& label) override;

private:
    bool load_parcel(const ParcelLabel& label);
    bool follow(RelayRecord& record);
    bool can_go_on();
    void read_rest(bool has_evidence_of_next);

    const ChunkQueue& chunks_;
    const Parcels& parcels_;
    const Crew& crew_;
    RowSink& sink_;
    RelayReader& reader_;
    Outbox& inbox_;
    uint64 chunks_begun_ = 0;
    uint64 chunks_ended_ = 0;
    bool distrusts_workers_ = false;
};

} // namespace parallel_copy
