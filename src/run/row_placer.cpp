#include "run/row_placer.hpp"

#include "server/bypass/data_errors.hpp"

extern "C" {
#include "access/table.h"
}

namespace parallel_copy {
namespace {

enum class TupleKind : uint8 { toast_chunk, row, doubtful_row };

// Before each tuple of a parcel.
struct TupleHead {
    uint64 line;
    uint32 leaf;
    uint16 size;
    TupleKind kind;
};

void pack(const HeapRow& row, TupleKind kind, ParcelPacker& packer) {
    char* place = packer.allocate(sizeof(TupleHead) + row.size);
    new (place) TupleHead{row.line, row.leaf, static_cast<uint16>(row.size), kind};
    std::memcpy(place + sizeof(TupleHead), row.tuple, MAXALIGN(row.size));
}

} // namespace

void send_batch(const RowBatch& batch, std::span<const uint64> doubtful_lines, ParcelPacker& packer) {
    in_stage(Stage::heap, [&] {
        for (const HeapRow& chunk : batch.toast_chunks())
            pack(chunk, TupleKind::toast_chunk, packer);
        for (const HeapRow& row : batch.rows()) {
            bool is_doubtful = std::binary_search(doubtful_lines.begin(), doubtful_lines.end(), row.line);
            pack(row, is_doubtful ? TupleKind::doubtful_row : TupleKind::row, packer);
        }
        packer.flush();
    });
}

RowPlacer::RowPlacer(SharedLoad& load, const Executor& executor, Outbox& inbox)
    : plan_(load.plan), chunks_(load.chunks), parcels_(load.parcels), inbox_(inbox),
      position_(plan_.input, executor.relation()), batch_(plan_, load.heaps, load.chunks),
      indexes_(plan_, load.keys, executor.estate, 0), keys_(plan_.route, inbox),
      screen_(plan_.policy.settles_rows() ? make<RowScreen>(plan_, executor) : nullptr),
      indexer_(plan_.route, executor.estate, indexes_, keys_, screen_, position_, inbox),
      writers_(make_span<LeafWriter*>(plan_.route.leaves.size())) {}

void RowPlacer::take(const ParcelLabel& label) {
    if (!has_failed_ && !chunks_.is_abandoned(label.chunk)) {
        in_stage(Stage::heap, [&] { unpack(parcels_.open(label)); });
        position_.move_to(batch_.rows().empty() ? 0 : batch_.rows().back().line);
        position_.show();
        batch_.write(label.chunk, false);
        index_batch(label.chunk);
        position_.hide();
        batch_.clear();
        doubtful_lines_.clear();
    }
    parcels_.give_back(label);
}

// The tuples stay where they are.
void RowPlacer::unpack(std::span<char> parcel) {
    for (char* next = parcel.data(); next < parcel.data() + parcel.size();) {
        const auto& head = *reinterpret_cast<TupleHead*>(next);
        HeapRow row{reinterpret_cast<HeapTupleHeader>(next + sizeof(head)), head.size, head.leaf, head.line};
        next += sizeof(head) + MAXALIGN(head.size);

        ToastTable& toast = writer_for(row.leaf).toast;
        if (unlikely(head.kind == TupleKind::toast_chunk)) {
            toast.give_final_id(row, toast_ids_);
            batch_.add_toast_chunk(row);
            continue;
        }
        if (unlikely((row.tuple->t_infomask & HEAP_HASEXTERNAL) != 0))
            toast.point_to_final_ids(row, toast_ids_.span());
        if (unlikely(head.kind == TupleKind::doubtful_row))
            doubtful_lines_.push(row.line);
        batch_.add_formed(row);
    }
}

inline LeafWriter& RowPlacer::writer_for(uint32 leaf) {
    if (unlikely(writers_[leaf] == nullptr)) {
        const LeafPlan& plan = plan_.route.leaves[leaf];
        Relation table = table_open(plan.relation, NoLock);
        writers_[leaf] = &batch_.leaf(leaf, table);
        if (screen_ != nullptr)
            screen_->open_leaf(plan, table);
    }
    return *writers_[leaf];
}

// An index's error is reported like a worker's, since an earlier row may be a duplicate. What is caught may
// also be the last word of a worker, so nothing may wait for one afterwards: the chunk counts as done, and a
// load that would need the workers' texts of rows fails at once.
void RowPlacer::index_batch(uint64 chunk) {
    auto index = [&] { indexer_.add(batch_, doubtful_lines_.span()); };
    if (plan_.keeps_row_texts()) {
        index();
    } else if (ErrorData* error = catch_data_error(index)) {
        has_failed_ = true;
        chunks_.abandon_after(chunk);
        inbox_.send(Message::failure, bytes_of(Failure{position_.line, false, true}), pack_report(*error));
        inbox_.send(Message::chunk_done, bytes_of(ChunkDone{}));
    }
}

void RowPlacer::close() {
    indexes_.close();
    batch_.close();
    if (screen_ != nullptr)
        screen_->close();
    for (const LeafWriter* writer : writers_) {
        if (writer != nullptr)
            table_close(writer->relation, NoLock);
    }
}

} // namespace parallel_copy
