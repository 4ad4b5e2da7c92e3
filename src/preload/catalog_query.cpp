#include "server/postgres.hpp"

#include "preload/catalog_query.hpp"
#include "server/queries.hpp"

extern "C" {
#include "access/xact.h"
#include "catalog/pg_authid.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"
}

namespace parallel_copy::activation {
namespace {

char* execute(const char* sql, bool read_only) {
    Oid user = InvalidOid;
    int security_context = 0;
    GetUserIdAndSecContext(&user, &security_context);
    SetUserIdAndSecContext(BOOTSTRAP_SUPERUSERID, security_context | SECURITY_LOCAL_USERID_CHANGE);
    const int nest_level = NewGUCNestLevel();
    set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true,
                      0, false);
    CommandCounterIncrement();
    PushActiveSnapshot(GetLatestSnapshot());

    MemoryContext caller = CurrentMemoryContext;
    char* result = nullptr;
    with_queries([&] {
        if (SPI_execute(sql, read_only, 0) < 0)
            elog(ERROR, "could not run \"%s\"", sql);
        if (SPI_tuptable == nullptr || SPI_processed == 0)
            return;
        if (const char* value = SPI_getvalue(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1))
            result = MemoryContextStrdup(caller, value);
    });

    PopActiveSnapshot();
    AtEOXact_GUC(true, nest_level);
    SetUserIdAndSecContext(user, security_context);
    return result;
}

} // namespace

char* query_value(const char* sql) {
    return execute(sql, true);
}

void run_command(const char* sql) {
    execute(sql, false);
}

} // namespace parallel_copy::activation
