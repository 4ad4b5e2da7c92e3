#include "settle/found_rows.hpp"

extern "C" {
#include "access/heaptoast.h"
#include "access/transam.h"
#include "access/xact.h"
#include "storage/bufmgr.h"
#include "storage/procarray.h"
}

namespace parallel_copy {
namespace {

void read_tuple(ByteLog& log, const LeaderRow& row, Array<char>& tuple) {
    recycle(tuple);
    tuple.resize(row.size);
    if (row.size > 0 && !log.read(tuple.data(), row.size))
        ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED), errmsg("temporary file ends within a record"));
}

// With its TOAST values within it, as the copy may be inserted.
HeapTuple copy_of(TupleTableSlot* row) {
    slot_getallattrs(row);
    TupleDesc columns = row->tts_tupleDescriptor;
    std::span<bool> nulls = make_span<bool>(columns->natts);
    for (int i = 0; i < columns->natts; i++)
        nulls[i] = row->tts_isnull[i] || TupleDescAttr(columns, i)->attisdropped;
    HeapTuple copy = heap_form_tuple(columns, row->tts_values, nulls.data());
    return HeapTupleHasExternal(copy) ? toast_flatten_tuple(copy, columns) : copy;
}

} // namespace

// The statement's snapshot sees the version, which keeps it from being pruned.
FoundRows::Changer FoundRows::changer_of(const LeaderRow& row) {
    const BlockNumber block = ItemPointerGetBlockNumber(&row.existing);
    if (!BufferIsValid(page_) || leaf_of_page_ != row.leaf || BufferGetBlockNumber(page_) != block) {
        release_page();
        page_ = ReadBuffer(trials_.table(row.leaf).relation(), block);
        leaf_of_page_ = row.leaf;
    }
    LockBuffer(page_, BUFFER_LOCK_SHARE);
    Page page = BufferGetPage(page_);
    const OffsetNumber offset = ItemPointerGetOffsetNumber(&row.existing);
    if (offset > PageGetMaxOffsetNumber(page) || !ItemIdIsNormal(PageGetItemId(page, offset)))
        elog(ERROR, "a conflicting row has vanished");
    auto* header = reinterpret_cast<HeapTupleHeader>(PageGetItem(page, PageGetItemId(page, offset)));
    const bool has_writer =
        (header->t_infomask & HEAP_XMAX_INVALID) == 0 && !HEAP_XMAX_IS_LOCKED_ONLY(header->t_infomask);
    const TransactionId writer = has_writer ? HeapTupleHeaderGetUpdateXid(header) : InvalidTransactionId;
    LockBuffer(page_, BUFFER_LOCK_UNLOCK);

    if (!TransactionIdIsValid(writer))
        return Changer::nobody;
    if (TransactionIdIsCurrentTransactionId(writer))
        return Changer::this_transaction;
    return TransactionIdIsInProgress(writer) || TransactionIdDidCommit(writer) ? Changer::another
                                                                               : Changer::nobody;
}

void FoundRows::release_page() {
    if (BufferIsValid(page_))
        ReleaseBuffer(std::exchange(page_, InvalidBuffer));
}

void FoundRows::settle(const LeaderRow& row, ByteLog& log) {
    read_tuple(log, row, tuple_);
    const Changer changer = changer_of(row);
    const bool is_unchanged = row.likeness == Likeness::unchanged || row.likeness == Likeness::identical;
    if (changer == Changer::nobody && is_unchanged && !locks_all_) {
        passed_.append(bytes_of(row));
        if (row.size > 0)
            passed_.append(tuple_.span());
        passed_count_++;
        return;
    }
    if (changer == Changer::nobody && !is_unchanged) {
        propose(row, tuple_);
        if (trials_.update_found(row, entries_))
            return;
    }
    if (changer != Changer::this_transaction) {
        lock_passed_rows();
        position_.move_to(row.line);
    }
    settle_anew(row, tuple_);
}

void FoundRows::propose(const LeaderRow& row, const Array<char>& tuple) {
    SingleRowTable& table = trials_.table(row.leaf);
    ExecClearTuple(table.proposed);
    if (row.likeness == Likeness::identical) {
        fetch_conflicting_row(table, row.existing);
        proposed_ = *copy_of(table.existing);
        ExecClearTuple(table.existing);
    } else {
        proposed_ = {row.size, {}, InvalidOid, reinterpret_cast<HeapTupleHeader>(tuple.data())};
    }
    ExecStoreHeapTuple(&proposed_, table.proposed, false);
}

void FoundRows::settle_anew(const LeaderRow& row, const Array<char>& tuple) {
    release_page();
    entries_.flush_key(row.leaf);
    propose(row, tuple);
    trials_.settle_proposed(row.leaf, row.line);
}

bool FoundRows::passed_rows_stand() {
    const ByteLog::Preview rows = passed_.preview();
    bool stand = true;
    for (LeaderRow row{}; stand && rows.read(&row, sizeof(row));) {
        CHECK_FOR_INTERRUPTS();
        passed_tuple_.resize(row.size);
        if (row.size > 0)
            rows.read(passed_tuple_.data(), row.size);
        stand = changer_of(row) != Changer::another;
    }
    rows.close();
    return stand;
}

// One that a later row of the load has updated was untouched until then, and is ours now.
void FoundRows::lock_passed_rows() {
    locks_all_ = true;
    for (LeaderRow row{}; passed_.read(&row, sizeof(row));) {
        CHECK_FOR_INTERRUPTS();
        ResetPerTupleExprContext(estate_);
        read_tuple(passed_, row, passed_tuple_);
        if (changer_of(row) == Changer::this_transaction)
            continue;
        passed_count_--;
        position_.move_to(row.line);
        settle_anew(row, passed_tuple_);
    }
}

void FoundRows::end() {
    position_.move_to(0);
    entries_.flush();
    if (!passed_rows_stand())
        lock_passed_rows();
    passed_.discard();
    release_page();
}

} // namespace parallel_copy
