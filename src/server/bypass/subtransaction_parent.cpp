#include "server/bypass/subtransaction_parent.hpp"

extern "C" {
#include "access/xact.h"
#include "access/xlog.h"
#include "access/xloginsert.h"
#include "catalog/pg_control.h"
}

namespace parallel_copy {

void log_subtransaction_parent() {
    if (!IsSubxactTopXidLogPending())
        return;
    char filler = 0;
    XLogBeginInsert();
    XLogRegisterData(&filler, sizeof(filler));
    XLogInsert(RM_XLOG_ID, XLOG_NOOP);
}

} // namespace parallel_copy
