#include "source/source.hpp"

#include "model/stages.hpp"

extern "C" {
#include "storage/latch.h"
}

namespace parallel_copy {

void Source::wait() const {
    in_stage(Stage::input_wait, [&] {
        (void)WaitLatchOrSocket(MyLatch, WL_LATCH_SET | WL_SOCKET_READABLE | WL_EXIT_ON_PM_DEATH,
                                descriptor(), -1, wait_event_for(Stage::input_wait));
    });
    ResetLatch(MyLatch);
    CHECK_FOR_INTERRUPTS();
}

std::size_t Source::fetch(char* bytes, std::size_t size) {
    std::size_t count = fetch_raw(bytes, size);
    bytes_read_ += count;
    return count;
}

void Source::raise_client_complaint() const {
    ereport(ERROR, errcode(ERRCODE_QUERY_CANCELED), errmsg("COPY from stdin failed: %s", complaint()));
    pg_unreachable();
}

} // namespace parallel_copy
