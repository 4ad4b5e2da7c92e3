#include "settle/reject_columns.hpp"

extern "C" {
#include "common/hashfn.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy::reject_columns {

bool has_all(Oid table) {
    return std::ranges::all_of(std::span(all).subspan(required), [&](const Column& column) {
        const AttrNumber attribute = get_attnum(table, column.name);
        return attribute != InvalidAttrNumber && get_atttype(table, attribute) == column.type;
    });
}

// Hash partitions keep this function from ever changing.
int64 hash_of(std::string_view row_text) {
    return static_cast<int64>(hash_bytes_extended(reinterpret_cast<const unsigned char*>(row_text.data()),
                                                  static_cast<int>(row_text.size()), 0));
}

const char* name_of(Oid table) {
    return quote_qualified_identifier(get_namespace_name_or_temp(get_rel_namespace(table)),
                                      get_rel_name(table));
}

Datum string_datum(std::string_view bytes) {
    return PointerGetDatum(cstring_to_text_with_len(bytes.data(), static_cast<int>(bytes.size())));
}

} // namespace parallel_copy::reject_columns
