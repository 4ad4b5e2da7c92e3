#include "source/client_source.hpp"

extern "C" {
#include "libpq/libpq-be.h"
}

namespace parallel_copy {

pgsocket ClientSource::descriptor() const {
    return MyProcPort->sock;
}

StringInfo ClientSource::read_messages_ahead(std::size_t size) {
    int before = ahead_.len;
    client_.read_ahead(&ahead_, ahead_.cursor + size);
    bytes_read_ += ahead_.len - before;
    return &ahead_;
}

} // namespace parallel_copy
