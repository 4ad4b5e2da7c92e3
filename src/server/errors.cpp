#include "server/errors.hpp"

namespace parallel_copy {

void raise_bad_format(const char* message, const char* hint) {
    ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT), errmsg_internal("%s", _(message)),
            hint != nullptr ? errhint("%s", _(hint)) : 0);
    pg_unreachable();
}

} // namespace parallel_copy
