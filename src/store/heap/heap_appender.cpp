#include "store/heap/heap_appender.hpp"

#include "server/bypass/new_blocks.hpp"
#include "server/bypass/parallel_guards.hpp"
#include "server/bypass/table_statistics.hpp"

extern "C" {
#include "access/heapam.h"
#include "access/heaptoast.h"
#include "storage/freespace.h"
#include "storage/predicate.h"
#include "storage/smgr.h"
}

namespace parallel_copy {
namespace {

// Smaller holes are not worth a visit.
constexpr std::size_t least_reused_space = BLCKSZ / 8;

HeapTupleData as_heap_tuple(const HeapRow& row) {
    return {row.size, row.tuple->t_ctid, InvalidOid, row.tuple};
}

// The server would toast such a tuple a second time.
bool is_toasted(const HeapRow& row) {
    return row.size > TOAST_TUPLE_THRESHOLD || (row.tuple->t_infomask & HEAP_HASEXTERNAL) != 0;
}

// The leader counts all rows of the load, so the server must not count these.
void insert_uncounted(Relation heap, Action insert) {
    without_statistics(heap, [&] { with_heap_inserts_allowed(insert); });
}

} // namespace

HeapAppender::HeapAppender(Relation heap, SharedHeap& shared, bool new_storage, AppendContext& context)
    : heap_(heap), shared_(shared), new_storage_(new_storage), context_(context),
      pages_(heap, context.stamp.frozen),
      fresh_pages_(new_storage || RelationUsesLocalBuffers(heap) ? PageState::zeros
                   : context.heaps_are_contended                 ? PageState::on_disk
                                                                 : PageState::cached) {}

int HeapAppender::server_options() const {
    return (context_.stamp.frozen ? HEAP_INSERT_FROZEN : 0) | (new_storage_ ? HEAP_INSERT_SKIP_FSM : 0);
}

void HeapAppender::start_shared_state() {
    BlockNumber blocks = RelationGetNumberOfBlocks(heap_);
    shared_.tail = blocks > 0 ? blocks - 1 : InvalidBlockNumber;
    shared_.has_free_space = blocks > 0 && !new_storage_;
    shared_.started = true;
}

void HeapAppender::begin(std::span<const HeapRow> rows, bool uses_toast) {
    Assert(!RelationUsesLocalBuffers(heap_) || !IsParallelWorker());
    // As in the server, before and after: a reader may take its predicate lock in between.
    CheckForSerializableConflictIn(heap_, nullptr, InvalidBlockNumber);
    shared_.tuples += rows.size();
    uses_toast_ = uses_toast;

    shared_.lock.lock();
    in_stage(Stage::exclusive, [&] {
        if (!shared_.started)
            start_shared_state();
        if (shared_.has_free_space && !uses_toast)
            rows = reuse_free_space(rows);
        rows_left_ = rows.size();
        place(rows);
    });
    shared_.lock.unlock();
}

void HeapAppender::place(std::span<const HeapRow> rows) {
    if (!rows.empty() && shared_.tail != InvalidBlockNumber)
        rows = rows.subspan(write(shared_.tail, PageState::cached, rows));
    middle_rows_ = {};
    if (rows.empty())
        return;

    BlockNumber page_count = 0;
    std::size_t last_page_start = 0;
    for (std::size_t next = 0; next < rows.size(); next += pages_.count_for_new_page(rows.subspan(next))) {
        last_page_start = next;
        page_count++;
    }
    middle_block_ = extend(heap_, page_count, [&](BlockRange added) {
        if (fresh_pages_ != PageState::cached)
            return;
        for (BlockNumber block = added.first; block < added.first + added.count; block++)
            UnlockReleaseBuffer(context_.buffers.read(heap_, block, RBM_ZERO_AND_LOCK));
    });
    middle_rows_ = rows.first(last_page_start);
    shared_.tail = middle_block_ + page_count - 1;
    write_fresh(shared_.tail, rows.subspan(last_page_start));
}

void HeapAppender::write_middle_pages() {
    // The server marks a page as frozen only in its buffer.
    bool skips_buffers = RelationUsesLocalBuffers(heap_) && !context_.stamp.frozen;
    for (; !middle_rows_.empty(); middle_block_++) {
        CHECK_FOR_INTERRUPTS();
        std::span<const HeapRow> rows = middle_rows_.first(pages_.count_for_new_page(middle_rows_));
        if (skips_buffers)
            put_on_page(context_.private_pages.add(heap_, middle_block_), middle_block_, rows);
        else
            write_fresh(middle_block_, rows);
        middle_rows_ = middle_rows_.subspan(rows.size());
    }
    context_.private_pages.finish();
}

void HeapAppender::finish() {
    for (;;) {
        write_middle_pages();
        if (displaced_.empty())
            break;

        context_.unplaced.clear();
        context_.unplaced.append(displaced_.span());
        displaced_.release();
        shared_.lock.lock();
        place(context_.unplaced.span());
        shared_.lock.unlock();
    }
    CheckForSerializableConflictIn(heap_, nullptr, InvalidBlockNumber);
}

std::size_t HeapAppender::write(BlockNumber block, PageState state, std::span<const HeapRow> rows) {
    std::size_t count = pages_.write(block, state, context_.buffers, rows, uses_toast_ ? rows_left_ : 0);
    rows_left_ -= count;
    return count;
}

void HeapAppender::write_fresh(BlockNumber block, std::span<const HeapRow> rows) {
    displaced_.append(rows.subspan(write(block, fresh_pages_, rows)));
}

// Fills the room that VACUUM has found, as stock COPY does, and returns the rows that are left.
std::span<const HeapRow> HeapAppender::reuse_free_space(std::span<const HeapRow> rows) {
    Array<HeapRow>& waiting = context_.unplaced;
    waiting.clear();
    std::size_t reserved = RelationGetTargetPageFreeSpace(heap_, HEAP_DEFAULT_FILLFACTOR);

    while (!rows.empty()) {
        CHECK_FOR_INTERRUPTS();
        if (is_toasted(rows[0])) {
            waiting.push(rows[0]);
            rows = rows.subspan(1);
            continue;
        }
        std::size_t used = reserved + MAXALIGN(rows[0].size);
        BlockNumber& block = shared_.reused;
        if (block == InvalidBlockNumber || GetRecordedFreeSpace(heap_, block) < used)
            block = GetPageWithFreeSpace(heap_,
                                         std::clamp<std::size_t>(used, least_reused_space, MaxHeapTupleSize));
        if (block == InvalidBlockNumber) {
            shared_.has_free_space = false;
            break;
        }

        std::size_t room = GetRecordedFreeSpace(heap_, block);
        std::size_t count = 1;
        for (; count < rows.size() && !is_toasted(rows[count]); count++) {
            std::size_t more = MAXALIGN(rows[count].size) + sizeof(ItemIdData);
            if (used + more > room)
                break;
            used += more;
        }
        RelationSetTargetBlock(heap_, block);
        RecordPageWithFreeSpace(heap_, block, room - std::min(room, used - reserved));
        insert_through_server(rows.first(count));
        rows = rows.subspan(count);
    }
    waiting.append(rows);
    return waiting.span();
}

void HeapAppender::insert_through_server(std::span<const HeapRow> rows) {
    std::span<TupleTableSlot*> slots = make_span<TupleTableSlot*>(rows.size());
    MemoryContext memory = make_context("parallel_copy reused page");
    MemoryContext outer = MemoryContextSwitchTo(memory);
    std::span<HeapTupleData> tuples = make_span<HeapTupleData>(rows.size());
    for (std::size_t i = 0; i < rows.size(); i++) {
        tuples[i] = as_heap_tuple(rows[i]);
        slots[i] = MakeSingleTupleTableSlot(RelationGetDescr(heap_), &TTSOpsHeapTuple);
        ExecStoreHeapTuple(&tuples[i], slots[i], false);
    }

    insert_uncounted(heap_, [&] {
        heap_multi_insert(heap_, slots.data(), static_cast<int>(slots.size()), context_.stamp.command,
                          server_options(), nullptr);
    });

    for (std::size_t i = 0; i < rows.size(); i++) {
        rows[i].tuple->t_ctid = slots[i]->tts_tid;
        ExecDropSingleTupleTableSlot(slots[i]);
    }
    MemoryContextSwitchTo(outer);
    MemoryContextDelete(memory);
    pfree(slots.data());
}

void HeapAppender::insert_singly(std::span<const HeapRow> rows) {
    shared_.tuples += rows.size();
    for (const HeapRow& row : rows) {
        CHECK_FOR_INTERRUPTS();
        HeapTupleData tuple = as_heap_tuple(row);
        insert_uncounted(
            heap_, [&] { heap_insert(heap_, &tuple, context_.stamp.command, server_options(), nullptr); });
        row.tuple->t_ctid = tuple.t_self;
    }
}

void HeapAppender::close() {
    pages_.release();
}

} // namespace parallel_copy
