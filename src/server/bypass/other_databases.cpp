// Another database's catalogs can be read through the shared buffers, as ScanSourceDatabasePgClass() reads a
// template's, under locks that keep their files. A background worker could not enter a database without a
// free slot, and would fail a concurrent copy of it.
#include "server/postgres.hpp"

#include "server/bypass/other_databases.hpp"

extern "C" {
#include "access/genam.h"
#include "access/heapam.h"
#include "catalog/pg_database.h"
#include "catalog/pg_extension.h"
#include "common/relpath.h"
#include "storage/bufmgr.h"
#include "storage/lock.h"
#include "storage/smgr.h"
#include "utils/inval.h"
#include "utils/relmapper.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"
}

namespace parallel_copy {
namespace {

#if PG_VERSION_NUM >= 160000
using RelationFile = RelFileLocator;
constexpr auto mapped_file_number = RelationMapOidToFilenumberForDatabase;
#else
using RelationFile = RelFileNode;
constexpr auto mapped_file_number = RelationMapOidToFilenodeForDatabase;
#endif

BlockNumber count_pages(RelationFile file) {
    constexpr int no_backend = -1;
    SMgrRelation storage = smgropen(file, no_backend);
    const BlockNumber pages = smgrnblocks(storage, MAIN_FORKNUM);
    smgrclose(storage);
    return pages;
}

// Returns the fixed part of a row that matches. Rows that others are inserting or deleting count.
template <class Row, class Predicate>
std::optional<Row> find_row(RelationFile file, Oid catalog, size_t fixed_size, Predicate matches) {
    SnapshotData snapshot{};
    InitDirtySnapshot(snapshot);
    std::optional<Row> found;
    const BlockNumber pages = count_pages(file);
    for (BlockNumber number = 0; number < pages && !found; number++) {
        CHECK_FOR_INTERRUPTS();
        const Buffer buffer =
            ReadBufferWithoutRelcache(file, MAIN_FORKNUM, number, RBM_NORMAL, nullptr, true);
        LockBuffer(buffer, BUFFER_LOCK_SHARE);
        Page page = BufferGetPage(buffer);
        for (OffsetNumber item = FirstOffsetNumber; item <= PageGetMaxOffsetNumber(page) && !found; item++) {
            ItemId id = PageGetItemId(page, item);
            if (!ItemIdIsNormal(id))
                continue;
            HeapTupleData tuple{.t_len = ItemIdGetLength(id),
                                .t_tableOid = catalog,
                                .t_data = reinterpret_cast<HeapTupleHeader>(PageGetItem(page, id))};
            ItemPointerSet(&tuple.t_self, number, item);
            Row row{};
            memcpy(&row, GETSTRUCT(&tuple), fixed_size);
            if (matches(row) && HeapTupleSatisfiesVisibility(&tuple, &snapshot, buffer))
                found = row;
        }
        UnlockReleaseBuffer(buffer);
    }
    return found;
}

bool catalogs_may_have_extension(Oid database, const char* name) {
    // The database may have been moved or dropped before we locked it.
    AcceptInvalidationMessages();
    HeapTuple tuple = SearchSysCacheCopy1(DATABASEOID, ObjectIdGetDatum(database));
    if (tuple == nullptr)
        return false;
    const auto* entry = reinterpret_cast<Form_pg_database>(GETSTRUCT(tuple));
    if (entry->datconnlimit == DATCONNLIMIT_INVALID_DB)
        return false;

    const Oid space = entry->dattablespace;
    const RelationFile classes{space, database,
                               mapped_file_number(GetDatabasePath(database, space), RelationRelationId)};
    const auto extensions =
        find_row<FormData_pg_class>(classes, RelationRelationId, offsetof(FormData_pg_class, relpages),
                                    [](const auto& row) { return row.oid == ExtensionRelationId; });
    if (!extensions)
        return true;
    return find_row<FormData_pg_extension>(
               RelationFile{space, database, extensions->relfilenode}, ExtensionRelationId,
               offsetof(FormData_pg_extension, extowner),
               [&](const auto& row) { return strcmp(NameStr(row.extname), name) == 0; })
        .has_value();
}

// The first lock is that of a new connection. The others keep the two catalogs in their files.
bool may_have_extension(Oid database, const char* name) {
    std::array<LOCKTAG, 3> tags{};
    constexpr std::array<LOCKMODE, 3> modes{RowExclusiveLock, AccessShareLock, AccessShareLock};
    SET_LOCKTAG_OBJECT(tags[0], InvalidOid, DatabaseRelationId, database, 0);
    SET_LOCKTAG_RELATION(tags[1], database, RelationRelationId);
    SET_LOCKTAG_RELATION(tags[2], database, ExtensionRelationId);

    size_t held = 0;
    while (held < tags.size() && LockAcquire(&tags[held], modes[held], false, true) != LOCKACQUIRE_NOT_AVAIL)
        held++;
    const bool result = held < tags.size() || catalogs_may_have_extension(database, name);
    for (size_t i = 0; i < held; i++)
        LockRelease(&tags[i], modes[i], false);
    return result;
}

List* list_databases() {
    List* databases = NIL;
    Relation catalog = table_open(DatabaseRelationId, AccessShareLock);
    SysScanDesc scan = systable_beginscan(catalog, InvalidOid, false, nullptr, 0, nullptr);
    while (HeapTuple tuple = systable_getnext(scan))
        databases = lappend_oid(databases, reinterpret_cast<Form_pg_database>(GETSTRUCT(tuple))->oid);
    systable_endscan(scan);
    table_close(catalog, AccessShareLock);
    return databases;
}

} // namespace

// A copy that is not yet committed is missing from the list, but its template cannot change until it is.
bool some_database_may_have_extension(const char* name) {
    List* databases = list_databases();
    for (int i = 0; i < list_length(databases); i++) {
        if (may_have_extension(list_nth_oid(databases, i), name))
            return true;
    }
    return false;
}

} // namespace parallel_copy
