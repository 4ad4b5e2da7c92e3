// Reading a catalog whose layout may differ between the versions of its owner.
#pragma once

#include "server/postgres.hpp"

#include "server/action.hpp"

namespace parallel_copy {

using CatalogRow = std::span<const NullableDatum>;

// Shows "visit" these columns of each row, as of now and whatever the user's rights. Returns false if the
// table or one of the columns does not exist.
bool scan_catalog(const char* schema, const char* table, std::initializer_list<const char*> columns,
                  ActionOn<CatalogRow> visit);

inline std::string_view name_in(NullableDatum value) {
    return value.isnull ? "" : DatumGetCString(value.value);
}

} // namespace parallel_copy
