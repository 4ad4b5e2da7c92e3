#include "server/bypass/internals.hpp"

extern "C" {
#include "access/heapam.h"
#include "access/xact.h"
#include "access/xlog.h"
#include "access/xloginsert.h"
#include "catalog/pg_control.h"
#include "postmaster/walwriter.h"
#include "storage/bufmgr.h"
#include "storage/ipc.h"
#include "storage/lwlock.h"
#include "utils/guc.h"
}

#include <climits>
#include <utility>

namespace parallel_copy {
namespace {

// Runs "undo" however the action ends. PG_FINALLY alone would miss FATAL, which is how a worker is stopped.
void run_then_undo(Action action, pg_on_exit_callback undo, Datum argument) {
    PG_ENSURE_ERROR_CLEANUP(undo, argument);
    action();
    PG_END_ENSURE_ERROR_CLEANUP(undo, argument);
    undo(0, argument);
}

// An abort that did not know that it is a worker's would release the leader's predicate locks.
void restore_worker_number(int /*code*/, Datum number) {
    ParallelWorkerNumber = DatumGetInt32(number);
}

// Before PostgreSQL 17 an abort stops workers only in parallel mode.
void reenter_parallel_mode(int /*code*/, Datum context) {
    dlist_node* node = &reinterpret_cast<ParallelContext*>(DatumGetPointer(context))->node;
    dlist_insert_after(node->prev, node);
    EnterParallelMode();
}

// Some failures of the file system, such as a quota, have no SQLSTATE of their own. They may leave I/O in
// progress or a relation's extension lock held, and only an abort clears those.
bool comes_from_storage(const ErrorData& error) {
    std::string_view file = error.filename != nullptr ? error.filename : "";
    return file == "md.c" || file == "fd.c" || file == "smgr.c" || file == "bufmgr.c" ||
           file == "buffile.c" || file == "shared_file.cpp" || file == "heap_file.cpp";
}

} // namespace

bool is_data_error(int sqlstate) {
    switch (ERRCODE_TO_CATEGORY(sqlstate)) {
    case ERRCODE_CONNECTION_EXCEPTION:
        return sqlstate == ERRCODE_PROTOCOL_VIOLATION; // A binary value is too short.
    case ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE:
        return sqlstate != ERRCODE_LOCK_NOT_AVAILABLE;
    case ERRCODE_SUCCESSFUL_COMPLETION:
    case ERRCODE_WARNING:
    case ERRCODE_TRANSACTION_ROLLBACK:
    case ERRCODE_INSUFFICIENT_RESOURCES:
    case ERRCODE_OPERATOR_INTERVENTION:
    case ERRCODE_SYSTEM_ERROR:
        return false;
    default:
        return sqlstate != ERRCODE_DATA_CORRUPTED && sqlstate != ERRCODE_INDEX_CORRUPTED;
    }
}

void with_heap_inserts_allowed(Action insert) {
    if (!IsParallelWorker()) {
        insert();
        return;
    }
    Datum number = Int32GetDatum(ParallelWorkerNumber);
    auto disguised = [&] {
        ParallelWorkerNumber = -1;
        insert();
    };
    // The report of a FATAL error is sent before any cleanup, by code that insists on being in a worker.
    HOLD_INTERRUPTS();
    run_then_undo(disguised, restore_worker_number, number);
    RESUME_INTERRUPTS();
}

void outside_parallel_mode(ParallelContext* workers, Action action) {
    if (workers == nullptr) {
        action();
        return;
    }
    auto outside = [&] {
        // ExitParallelMode() asserts that no context is listed. The node keeps its links for the way back.
        workers->node.prev->next = workers->node.next;
        workers->node.next->prev = workers->node.prev;
        ExitParallelMode();
        action();
    };
    HOLD_INTERRUPTS();
    run_then_undo(outside, reenter_parallel_mode, PointerGetDatum(workers));
    RESUME_INTERRUPTS();
}

void undo_insertion(Relation table, ItemPointerData row) {
    // The server wants the mark of a speculative row. That needs no WAL, as the removal's record replaces it.
    // Whoever sees it meanwhile finds no lock to wait for, and looks again.
    constexpr uint32 any_token = 1;
    Buffer buffer = ReadBuffer(table, ItemPointerGetBlockNumber(&row));
    LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
    Page page = BufferGetPage(buffer);
    auto* tuple = reinterpret_cast<HeapTupleHeader>(
        PageGetItem(page, PageGetItemId(page, ItemPointerGetOffsetNumber(&row))));
    // The server would not check, and would cut off a newer version.
    if ((tuple->t_infomask & HEAP_XMAX_INVALID) == 0 && !HEAP_XMAX_IS_LOCKED_ONLY(tuple->t_infomask))
        elog(ERROR, "a row of \"%s\" was changed before it could be taken back",
             RelationGetRelationName(table));
    HeapTupleHeaderSetSpeculativeToken(tuple, any_token);
    LockBuffer(buffer, BUFFER_LOCK_UNLOCK);

    heap_abort_speculative(table, &row);
    ReleaseBuffer(buffer);
}

ErrorData* catch_data_error(Action action) {
    MemoryContext context = CurrentMemoryContext;
    Oid user = InvalidOid;
    int security_context = 0;
    GetUserIdAndSecContext(&user, &security_context);
    int settings_level = NewGUCNestLevel();
    ErrorData* volatile error = nullptr;

    PG_TRY();
    action();
    PG_CATCH();
    {
        if (!is_data_error(geterrcode()))
            PG_RE_THROW();
        MemoryContextSwitchTo(context);
        error = CopyErrorData();
        if (comes_from_storage(*error))
            PG_RE_THROW();
        FlushErrorState();

        HOLD_INTERRUPTS();
        LWLockReleaseAll();
        UnlockBuffers();
        RESUME_INTERRUPTS();
        // What runs next must not inherit the rights or settings of a function that failed.
        SetUserIdAndSecContext(user, security_context);
    }
    PG_END_TRY();

    AtEOXact_GUC(error == nullptr, settings_level);
    return error;
}

void log_subtransaction_parent() {
    if (!IsSubxactTopXidLogPending())
        return;
    char filler = 0;
    XLogBeginInsert();
    XLogRegisterData(&filler, sizeof(filler));
    XLogInsert(RM_XLOG_ID, XLOG_NOOP);
}

void write_wal_without_flushing() {
    // Nothing can skip the restoring: the call handles no interrupt, and a failure to write is a PANIC.
    int flush_after = std::exchange(WalWriterFlushAfter, INT_MAX);
    int delay = std::exchange(WalWriterDelay, INT_MAX);
    XLogBackgroundFlush();
    WalWriterFlushAfter = flush_after;
    WalWriterDelay = delay;
}

} // namespace parallel_copy
