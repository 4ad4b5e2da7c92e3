#include "store/heap/row_batch.hpp"

#include "server/bypass/wal_writer.hpp"

extern "C" {
#include "access/xact.h"
}

namespace parallel_copy {
namespace {

// Splits off the rows of the first leaf.
std::span<const HeapRow> take_leaf(std::span<const HeapRow>& rows, uint32 leaf) {
    auto end = std::find_if(rows.begin(), rows.end(), [&](const HeapRow& row) { return row.leaf != leaf; });
    std::span<const HeapRow> taken(rows.begin(), end);
    rows = rows.subspan(taken.size());
    return taken;
}

} // namespace

// Logical decoding keeps one collection of TOAST chunks for the whole transaction, and empties it at the end
// of any batch of rows. So nobody else may log rows between a value's chunks and its row.
template <class Work>
void RowBatch::within_decoding_gate(bool has_chunks, Work work) {
    if (!route_.logically_decoded) {
        work();
        return;
    }
    heaps_.decoding_gate().enter(has_chunks);
    work();
    heaps_.decoding_gate().leave(has_chunks);
}

LeafWriter::LeafWriter(Relation table, uint32 leaf, const LeafPlan& plan, SharedLeaf& shared,
                       AppendContext& context)
    : relation(table), number(leaf), former(RelationGetDescr(table), context.stamp),
      heap(table, shared.table, plan.new_storage, context),
      toast(table, shared.toast, plan.new_storage, context) {
    // Recovery would destroy a file on which logged and unlogged changes are mixed.
    if (RelationNeedsWAL(table) != plan.needs_wal)
        elog(ERROR, "leader and worker disagree on whether \"%s\" needs WAL", RelationGetRelationName(table));
}

RowBatch::RowBatch(const LoadPlan& plan, const SharedHeaps& heaps, ChunkQueue& turns)
    : route_(plan.route), heaps_(heaps), turns_(turns),
      keeps_order_(route_.find_leaf(plan.relation) != nullptr),
      appending_{{GetCurrentTransactionId(), plan.command, plan.policy.freeze},
                 BufferRing(route_, heaps.writers()),
                 heaps.are_contended()},
      leaves_(make_span<LeafWriter*>(route_.leaves.size())),
      leaf_starts_(make_span<uint32>(route_.leaves.size())) {}

LeafWriter& RowBatch::leaf(uint32 number, Relation table) {
    if (leaves_[number] == nullptr) {
        MemoryContext outer = MemoryContextSwitchTo(context_);
        leaves_[number] =
            make<LeafWriter>(table, number, route_.leaves[number], heaps_.leaf(number), appending_);
        MemoryContextSwitchTo(outer);
    }
    return *leaves_[number];
}

std::size_t RowBatch::form_wide_row(LeafWriter& leaf, const Datum* values, bool* nulls, char*& tuple) {
    Datum* stored = toaster_.toast(leaf.relation, leaf.former, values, nulls,
                                   {leaf.toast, leaf.number, memory_, chunks_});
    tuple = memory_.reserve(BLCKSZ);
    std::size_t size = leaf.former.form_toasted(stored, nulls, tuple);
    finished_chunks_ = chunks_.size();
    return size;
}

bool RowBatch::write(uint64 chunk, bool ends_chunk) {
    bool wanted = true;
    in_stage(Stage::heap, [&] {
        if (route_.is_temporary)
            write_alone();
        else if (keeps_order_)
            wanted = write_in_order(chunk, ends_chunk);
        else
            write_by_leaf();
    });
    in_stage(Stage::write_back, [&] {
        appending_.buffers.clean_ahead();
        keep_wal_moving();
    });
    return wanted;
}

bool RowBatch::write_in_order(uint64 chunk, bool ends_chunk) {
    LeafWriter* only = leaves_[0]; // Null until there is a row.
    bool chunks_are_decoded = !chunks_.empty() && route_.logically_decoded;
    if (!chunks_.empty() && !chunks_are_decoded)
        only->toast.write(chunks_.span());

    if (!turns_.await_turn(chunk))
        return false;

    // The gate comes after the turn, or its holder might wait for a chunk that waits for the gate.
    within_decoding_gate(chunks_are_decoded, [&] {
        if (chunks_are_decoded)
            only->toast.write(chunks_.span());
        if (!rows_.empty())
            only->heap.begin(rows_.span(), chunks_are_decoded);
        if (ends_chunk)
            turns_.pass_turn(chunk);
        if (!rows_.empty())
            only->heap.finish();
    });
    return true;
}

void RowBatch::write_by_leaf() {
    std::span<const HeapRow> all_rows = group_by_leaf(rows_.span(), grouped_rows_);
    std::span<const HeapRow> all_chunks = group_by_leaf(chunks_.span(), grouped_chunks_);

    while (!all_rows.empty()) {
        LeafWriter& leaf = *leaves_[all_rows[0].leaf];
        // A row that failed may have left chunks for a leaf that gets no rows.
        while (!all_chunks.empty() && all_chunks[0].leaf < leaf.number)
            take_leaf(all_chunks, all_chunks[0].leaf);
        std::span<const HeapRow> chunks = take_leaf(all_chunks, leaf.number);
        std::span<const HeapRow> rows = take_leaf(all_rows, leaf.number);

        within_decoding_gate(!chunks.empty(), [&] {
            if (!chunks.empty())
                leaf.toast.write(chunks);
            leaf.heap.begin(rows, !chunks.empty() && route_.logically_decoded);
            leaf.heap.finish();
        });
    }
}

// The only writer needs no turn. A value's chunks may come a batch ahead of their row.
void RowBatch::write_alone() {
    for (std::span<const HeapRow> chunks = group_by_leaf(chunks_.span(), grouped_chunks_); !chunks.empty();) {
        LeafWriter& leaf = *leaves_[chunks[0].leaf];
        leaf.toast.write(take_leaf(chunks, leaf.number));
    }
    for (std::span<const HeapRow> rows = group_by_leaf(rows_.span(), grouped_rows_); !rows.empty();) {
        LeafWriter& leaf = *leaves_[rows[0].leaf];
        leaf.heap.begin(take_leaf(rows, leaf.number), false);
        leaf.heap.finish();
    }
}

// A counting sort, which keeps the order within each leaf.
std::span<const HeapRow> RowBatch::group_by_leaf(std::span<const HeapRow> rows, Array<HeapRow>& grouped) {
    if (rows.empty() || leaves_.size() == 1)
        return rows;
    std::fill(leaf_starts_.begin(), leaf_starts_.end(), 0);
    for (const HeapRow& row : rows)
        leaf_starts_[row.leaf]++;
    uint32 start = 0;
    for (uint32& count : leaf_starts_)
        start += std::exchange(count, start);

    grouped.resize(rows.size());
    for (const HeapRow& row : rows)
        grouped[leaf_starts_[row.leaf]++] = row;
    return grouped.span();
}

void RowBatch::clear() {
    memory_.reset(max_bytes);
    rows_.clear();
    chunks_.clear();
    finished_chunks_ = 0;
}

void RowBatch::close() {
    for (LeafWriter* leaf : leaves_) {
        if (leaf != nullptr) {
            leaf->heap.close();
            leaf->toast.close();
        }
    }
}

} // namespace parallel_copy
