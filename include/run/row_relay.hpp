// Feeds the leader's RowSink with the rows that workers decode, and with those that they leave, in the order
// of the input. The sink runs outside parallel mode while the workers go on.
#pragma once

#include "run/row_sink.hpp"

namespace parallel_copy {

class RowRelay final : public ParcelTaker {
public:
    RowRelay(const SharedLoad& load, const Crew& crew, RowSink& sink, Outbox& inbox)
        : chunks_(load.chunks), parcels_(load.parcels), crew_(crew), sink_(sink), inbox_(inbox) {}

    void take(const ParcelLabel& label) override;

private:
    void load_parcel(std::span<const char> parcel);
    void load(const Chunk& part, const DecodedRow* rows);

    const ChunkQueue& chunks_;
    const Parcels& parcels_;
    const Crew& crew_;
    RowSink& sink_;
    Outbox& inbox_;
    std::optional<Chunk> rest_; // Of a chunk that is under way.
};

} // namespace parallel_copy
