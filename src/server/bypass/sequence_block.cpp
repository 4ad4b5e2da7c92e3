#include "server/bypass/sequence_block.hpp"

#include "server/versions/common.hpp"

extern "C" {
#include "access/relation.h"
#include "access/xact.h"
#include "access/xloginsert.h"
#include "commands/sequence.h"
#include "storage/bufmgr.h"
#include "utils/syscache.h"
}

namespace parallel_copy {
namespace {

// A sequence's row, under the lock of its page.
class LockedSequence {
public:
    explicit LockedSequence(Oid sequence)
        : relation_(relation_open(sequence, NoLock)), buffer_(ReadBuffer(relation_, 0)) {
        LockBuffer(buffer_, BUFFER_LOCK_EXCLUSIVE);
        Page page = BufferGetPage(buffer_);
        ItemId item = PageGetItemId(page, FirstOffsetNumber);
        row_ = {
            ItemIdGetLength(item), {}, sequence, reinterpret_cast<HeapTupleHeader>(PageGetItem(page, item))};
        state_ = reinterpret_cast<Form_pg_sequence_data>(GETSTRUCT(&row_));
    }

    const FormData_pg_sequence_data& state() const { return *state_; }
    // It may lie beyond the limits.
    int128 next(int64 increment) const {
        return int128{state_->last_value} + (state_->is_called ? increment : 0);
    }

    void set_last(int64 value) {
        // The commit of the load's transaction flushes the record.
        Assert(TransactionIdIsValid(GetTopTransactionIdIfAny()));
        START_CRIT_SECTION();
        state_->last_value = value;
        state_->is_called = true;
        state_->log_cnt = 0;
        MarkBufferDirty(buffer_);
        if (RelationNeedsWAL(relation_))
            log();
        END_CRIT_SECTION();
    }

    void release() {
        UnlockReleaseBuffer(buffer_);
        relation_close(relation_, NoLock);
    }

private:
    void log() {
        xl_seq_rec record{versions::file_of(relation_)};
        XLogBeginInsert();
        XLogRegisterBuffer(0, buffer_, REGBUF_WILL_INIT);
        XLogRegisterData(reinterpret_cast<char*>(&record), sizeof(record));
        XLogRegisterData(reinterpret_cast<char*>(row_.t_data), row_.t_len);
        XLogRecPtr position = XLogInsert(RM_SEQ_ID, XLOG_SEQ_LOG);
        PageSetLSN(BufferGetPage(buffer_), position);
    }

    Relation relation_;
    Buffer buffer_;
    HeapTupleData row_{};
    Form_pg_sequence_data state_ = nullptr;
};

bool is_past(int128 next, int64 value, int64 increment) {
    return increment > 0 ? next > value : next < value;
}

} // namespace

FormData_pg_sequence parameters_of_sequence(Oid sequence) {
    HeapTuple row = SearchSysCache1(SEQRELID, ObjectIdGetDatum(sequence));
    if (!HeapTupleIsValid(row))
        elog(ERROR, "cache lookup failed for sequence %u", sequence);
    FormData_pg_sequence parameters = *reinterpret_cast<Form_pg_sequence>(GETSTRUCT(row));
    ReleaseSysCache(row);
    return parameters;
}

SequenceBlock reserve_sequence_block(Oid sequence, int64 count) {
    const FormData_pg_sequence limits = parameters_of_sequence(sequence);
    if (limits.seqcache != 1)
        return {};
    LockedSequence locked(sequence);
    SequenceBlock block{locked.state().last_value, limits.seqincrement, 0};
    int64 last = 0;
    if (locked.state().is_called && !__builtin_mul_overflow(count, block.increment, &last) &&
        !__builtin_add_overflow(last, block.last, &last) && last >= limits.seqmin && last <= limits.seqmax) {
        block.left = count;
        locked.set_last(last);
    }
    locked.release();
    return block;
}

bool sequence_is_behind(Oid sequence, int64 value) {
    const int64 increment = parameters_of_sequence(sequence).seqincrement;
    LockedSequence locked(sequence);
    const int128 next = locked.next(increment);
    locked.release();
    return !is_past(next, value, increment);
}

bool move_sequence_past(Oid sequence, int64 value) {
    const FormData_pg_sequence limits = parameters_of_sequence(sequence);
    const int64 increment = limits.seqincrement;
    LockedSequence locked(sequence);
    const int128 first = locked.next(increment);
    if (!is_past(first, value, increment))
        locked.set_last(static_cast<int64>(first + (value - first) / increment * increment));
    const int128 next = locked.next(increment);
    locked.release();
    return next >= limits.seqmin && next <= limits.seqmax;
}

} // namespace parallel_copy
