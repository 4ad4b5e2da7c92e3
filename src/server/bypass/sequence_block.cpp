#include "server/bypass/sequence_block.hpp"

#include "server/versions/common.hpp"

extern "C" {
#include "access/relation.h"
#include "access/xact.h"
#include "access/xloginsert.h"
#include "catalog/pg_sequence.h"
#include "commands/sequence.h"
#include "storage/bufmgr.h"
#include "utils/syscache.h"
}

namespace parallel_copy {
namespace {

FormData_pg_sequence parameters_of(Oid sequence) {
    HeapTuple row = SearchSysCache1(SEQRELID, ObjectIdGetDatum(sequence));
    if (!HeapTupleIsValid(row))
        elog(ERROR, "cache lookup failed for sequence %u", sequence);
    FormData_pg_sequence parameters = *reinterpret_cast<Form_pg_sequence>(GETSTRUCT(row));
    ReleaseSysCache(row);
    return parameters;
}

void log_sequence(Relation sequence, Buffer buffer, HeapTupleData& row) {
    xl_seq_rec record{versions::file_of(sequence)};
    XLogBeginInsert();
    XLogRegisterBuffer(0, buffer, REGBUF_WILL_INIT);
    XLogRegisterData(reinterpret_cast<char*>(&record), sizeof(record));
    XLogRegisterData(reinterpret_cast<char*>(row.t_data), row.t_len);
    XLogRecPtr position = XLogInsert(RM_SEQ_ID, XLOG_SEQ_LOG);
    PageSetLSN(BufferGetPage(buffer), position);
}

} // namespace

SequenceBlock reserve_sequence_block(Oid sequence, int64 count) {
    const FormData_pg_sequence limits = parameters_of(sequence);
    if (limits.seqcache != 1)
        return {};
    // The commit of the load's transaction flushes the record.
    Assert(TransactionIdIsValid(GetTopTransactionIdIfAny()));
    Relation relation = relation_open(sequence, NoLock);
    Buffer buffer = ReadBuffer(relation, 0);
    LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
    Page page = BufferGetPage(buffer);
    ItemId item = PageGetItemId(page, FirstOffsetNumber);
    HeapTupleData row{
        ItemIdGetLength(item), {}, sequence, reinterpret_cast<HeapTupleHeader>(PageGetItem(page, item))};
    auto* state = reinterpret_cast<Form_pg_sequence_data>(GETSTRUCT(&row));

    SequenceBlock block{state->last_value, limits.seqincrement, 0};
    int64 last = 0;
    if (state->is_called && !__builtin_mul_overflow(count, block.increment, &last) &&
        !__builtin_add_overflow(last, block.last, &last) && last >= limits.seqmin && last <= limits.seqmax) {
        block.left = count;
        START_CRIT_SECTION();
        state->last_value = last;
        state->log_cnt = 0;
        MarkBufferDirty(buffer);
        if (RelationNeedsWAL(relation))
            log_sequence(relation, buffer, row);
        END_CRIT_SECTION();
    }
    UnlockReleaseBuffer(buffer);
    relation_close(relation, NoLock);
    return block;
}

} // namespace parallel_copy
