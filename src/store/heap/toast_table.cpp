#include "store/heap/toast_table.hpp"

extern "C" {
#include "access/detoast.h"
#include "access/genam.h"
#include "access/heaptoast.h"
#include "access/parallel.h"
#include "access/table.h"
#include "access/toast_internals.h"
#include "catalog/catalog.h"
}

namespace parallel_copy {
namespace {

constexpr AttrNumber value_id_column = 1;

// What follows the header of a chunk's tuple, before its bytes.
struct ChunkHead {
    Oid value_id;
    int32 number;
    int32 length_word;
};

ChunkHead& head_of(const HeapRow& chunk) {
    return *reinterpret_cast<ChunkHead*>(reinterpret_cast<char*>(chunk.tuple) + chunk.tuple->t_hoff);
}

} // namespace

void ToastTable::open() {
    MemoryContext outer = MemoryContextSwitchTo(memory_);
    heap_ = table_open(owner_->rd_rel->reltoastrelid, RowExclusiveLock);
    valid_index_ = toast_open_indexes(heap_, RowExclusiveLock, &indexes_, &index_count_);
    former_ = make<TupleFormer>(RelationGetDescr(heap_), context_.stamp);
    appender_ = make<HeapAppender>(heap_, shared_, new_storage_, context_);
    MemoryContextSwitchTo(outer);
}

// Ids come from one counter, so a clash with a value not yet indexed would take its full cycle.
Oid ToastTable::new_id() const {
    return GetNewOidWithIndex(heap_, RelationGetRelid(indexes_[valid_index_]), value_id_column);
}

Oid ToastTable::cut_into_chunks(std::span<const char> value, uint32 leaf, Arena& memory,
                                Array<HeapRow>& chunks) {
    if (heap_ == nullptr)
        open();
    Oid id =
        RelationUsesLocalBuffers(heap_) && IsParallelWorker() ? static_cast<Oid>(chunks.size()) : new_id();

    for (int32 number = 0; !value.empty(); number++) {
        CHECK_FOR_INTERRUPTS();
        std::size_t size = std::min<std::size_t>(value.size(), TOAST_MAX_CHUNK_SIZE);

        // The tuple is formed with no bytes, which are then copied once, to their place.
        int32 empty = 0;
        SET_VARSIZE(&empty, VARHDRSZ);
        std::array<Datum, 3> values = {ObjectIdGetDatum(id), Int32GetDatum(number), PointerGetDatum(&empty)};
        std::array<bool, 3> nulls{};
        char* tuple = memory.reserve(BLCKSZ);
        std::size_t start = former_->form(values.data(), nulls.data(), tuple);
        Assert(start == former_->header_size(false) + sizeof(ChunkHead));
        SET_VARSIZE(tuple + start - VARHDRSZ, VARHDRSZ + size);
        std::memcpy(tuple + start, value.data(), size);
        std::memset(tuple + start + size, 0, MAXIMUM_ALIGNOF);

        memory.commit(start + size);
        chunks.push({reinterpret_cast<HeapTupleHeader>(tuple), static_cast<uint32>(start + size), leaf, 0});
        value = value.subspan(size);
    }
    return id;
}

void ToastTable::give_final_id(const HeapRow& chunk, Array<Oid>& final_ids) {
    if (heap_ == nullptr)
        open();
    ChunkHead& head = head_of(chunk);
    if (head.number == 0) {
        final_ids.resize(head.value_id + 1);
        final_ids.back() = new_id();
    }
    head.value_id = final_ids[head.value_id];
}

void ToastTable::point_to_final_ids(const HeapRow& row, std::span<const Oid> final_ids) const {
    TupleDesc columns = RelationGetDescr(owner_);
    std::array<Datum, MaxHeapAttributeNumber> values;
    std::array<bool, MaxHeapAttributeNumber> nulls;
    HeapTupleData tuple{row.size, {}, InvalidOid, row.tuple};
    heap_deform_tuple(&tuple, columns, values.data(), nulls.data());
    for (int i = 0; i < columns->natts; i++) {
        char* value = DatumGetPointer(values[i]);
        if (nulls[i] || TupleDescAttr(columns, i)->attlen != -1 || !VARATT_IS_EXTERNAL_ONDISK(value))
            continue;
        varatt_external pointer{};
        std::memcpy(&pointer, VARDATA_EXTERNAL(value), sizeof(pointer));
        pointer.va_valueid = final_ids[pointer.va_valueid];
        std::memcpy(VARDATA_EXTERNAL(value), &pointer, sizeof(pointer));
    }
}

void ToastTable::write(std::span<const HeapRow> chunks) {
    if (RelationIsLogicallyLogged(heap_)) {
        appender_->insert_singly(chunks);
    } else {
        appender_->begin(chunks, false);
        appender_->finish();
    }

    for (const HeapRow& chunk : chunks) {
        CHECK_FOR_INTERRUPTS();
        const ChunkHead& head = head_of(chunk);
        std::array<Datum, 2> key = {ObjectIdGetDatum(head.value_id), Int32GetDatum(head.number)};
        std::array<bool, 2> nulls{};
        for (Relation index : std::span(indexes_, index_count_)) {
            if (index->rd_index->indisready)
                index_insert(index, key.data(), nulls.data(), &chunk.tuple->t_ctid, heap_,
                             index->rd_index->indisunique ? UNIQUE_CHECK_YES : UNIQUE_CHECK_NO, false,
                             nullptr);
        }
    }
}

void ToastTable::close() {
    if (heap_ == nullptr)
        return;
    appender_->close();
    toast_close_indexes(indexes_, index_count_, NoLock);
    table_close(heap_, NoLock);
}

} // namespace parallel_copy
