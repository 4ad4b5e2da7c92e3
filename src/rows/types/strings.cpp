#include "rows/types/strings.hpp"

extern "C" {
#include "mb/pg_wchar.h"
}

namespace parallel_copy::types {

bool Bytes::copy_long(const char* bytes, std::size_t size, std::size_t blanks, char* out) {
    std::size_t total = VARHDRSZ + size + blanks;
    if (!AllocSizeIsValid(total))
        return false;
    SET_VARSIZE(out, total);
    std::memcpy(out + VARHDRSZ, bytes, size);
    std::memset(out + VARHDRSZ + size, ' ', blanks);
    return true;
}

bool is_in_database_encoding(ValueForm form) {
    return form == ValueForm::text || pg_get_client_encoding() == GetDatabaseEncoding();
}

} // namespace parallel_copy::types
