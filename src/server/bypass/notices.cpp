#include "server/bypass/notices.hpp"

#include "server/memory.hpp"

extern "C" {
#include "libpq/libpq.h"
#include "libpq/pqmq.h"
#include "storage/ipc.h"
}

namespace parallel_copy {
namespace {

const ActionOn<const ErrorData&>* receiver = nullptr;
MemoryContext notice_memory = nullptr;
const PQcommMethods* server_methods = nullptr;

int put_message(char type, const char* bytes, size_t size) {
    // While the process ends, the leader's memory may be gone.
    if (type != 'N' || proc_exit_inprogress)
        return server_methods->putmessage(type, bytes, size);
    StringInfoData message{const_cast<char*>(bytes), static_cast<int>(size), static_cast<int>(size), 0};
    MemoryContext outer = MemoryContextSwitchTo(notice_memory);
    ErrorData notice;
    pq_parse_errornotice(&message, &notice);
    (*receiver)(notice);
    MemoryContextSwitchTo(outer);
    MemoryContextReset(notice_memory);
    return 0;
}

} // namespace

void divert_notices(ActionOn<const ErrorData&> receive, Action action) {
    static PQcommMethods methods;
    receiver = &receive;
    notice_memory = make_context("parallel_copy notice");
    server_methods = PqCommMethods;
    methods = *server_methods;
    methods.putmessage = put_message;
    PqCommMethods = &methods;
    PG_TRY();
    action();
    PG_FINALLY();
    PqCommMethods = server_methods;
    receiver = nullptr;
    PG_END_TRY();
}

} // namespace parallel_copy
