#include "server/errors.hpp"

namespace parallel_copy {

void raise_bad_format(const char* message, const char* hint) {
    ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT), errmsg_internal("%s", _(message)),
            hint != nullptr ? errhint("%s", _(hint)) : 0);
    pg_unreachable();
}

bool says(const ErrorData& error, const char* message) {
    return error.sqlerrcode == ERRCODE_BAD_COPY_FILE_FORMAT && std::strcmp(error.message, _(message)) == 0;
}

bool is_open_quote(const ErrorData& error) {
    return says(error, "unterminated CSV quoted field");
}

} // namespace parallel_copy
