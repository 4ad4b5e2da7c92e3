#include "server/conversion_table.hpp"

extern "C" {
#include "access/transam.h"
#include "fmgr.h"
#include "mb/pg_wchar.h"
}

namespace parallel_copy {

const ByteTable* ConversionTable::of(Oid function, int encoding) {
    if (function != function_ || encoding != encoding_) {
        function_ = function;
        encoding_ = encoding;
        is_usable_ = false;
        // Only the server's own functions are known to convert a byte alike wherever it stands.
        if (OidIsValid(function) && function < FirstNormalObjectId && pg_encoding_max_length(encoding) == 1)
            is_usable_ = fill();
    }
    return is_usable_ ? &table_ : nullptr;
}

bool ConversionTable::fill() {
    FmgrInfo function;
    fmgr_info(function_, &function);
    table_ = {};
    for (int code = 1; code <= UCHAR_MAX; code++) {
        const auto byte = static_cast<uint8>(code);
        std::array<char, MAX_CONVERSION_GROWTH + 1> text{};
        const bool is_taken = DatumGetInt32(FunctionCall6(
                                  &function, Int32GetDatum(encoding_), Int32GetDatum(GetDatabaseEncoding()),
                                  PointerGetDatum(&byte), PointerGetDatum(text.data()), Int32GetDatum(1),
                                  BoolGetDatum(true))) == 1;
        if (is_taken ? !table_.define(byte, text.data()) : !IS_HIGHBIT_SET(byte))
            return false;
    }
    return true;
}

} // namespace parallel_copy
