#include "server/catalog_scan.hpp"

#include "server/memory.hpp"

extern "C" {
#include "access/genam.h"
#include "access/table.h"
#include "catalog/namespace.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {

bool scan_catalog(const char* schema, const char* table, std::initializer_list<const char*> columns,
                  ActionOn<CatalogRow> visit) {
    const Oid id = get_relname_relid(table, get_namespace_oid(schema, true));
    Array<AttrNumber> attributes;
    for (const char* column : columns) {
        if (attributes.push(get_attnum(id, column)) == InvalidAttrNumber)
            return false;
    }

    Relation catalog = table_open(id, AccessShareLock);
    SysScanDesc scan = systable_beginscan(catalog, InvalidOid, false, nullptr, 0, nullptr);
    // Not heap_getattr(), which from the releases of November 2026 calls a function that older ones lack.
    TupleTableSlot* slot = MakeSingleTupleTableSlot(RelationGetDescr(catalog), &TTSOpsHeapTuple);
    const std::span<NullableDatum> values = make_span<NullableDatum>(attributes.size());
    while (HeapTuple row = systable_getnext(scan)) {
        ExecStoreHeapTuple(row, slot, false);
        for (std::size_t i = 0; i < values.size(); i++)
            values[i].value = slot_getattr(slot, attributes[i], &values[i].isnull);
        visit(values);
    }
    ExecDropSingleTupleTableSlot(slot);
    systable_endscan(scan);
    table_close(catalog, AccessShareLock);
    return true;
}

} // namespace parallel_copy
