#include "server/foreign_batches.hpp"

#include "server/copy_options.hpp"
#include "server/triggers.hpp"

extern "C" {
#include "foreign/foreign.h"
}

namespace parallel_copy {
namespace {

constexpr int most_rows = 1000;
constexpr int most_parameters = PG_UINT16_MAX; // Of one statement, in the protocol.

// By its handler's symbol, as a wrapper can be given any name.
bool is_postgres_fdw(const ForeignServer& server) {
    Oid handler = GetForeignDataWrapper(server.fdwid)->fdwhandler;
    char* library = nullptr;
    char* symbol = nullptr;
    if (OidIsValid(handler))
        fmgr_symbol(handler, &library, &symbol);
    return library != nullptr && symbol != nullptr && std::string_view(library).ends_with("postgres_fdw") &&
           std::string_view(symbol) == "postgres_fdw_handler";
}

int count_parameters(TupleDesc columns) {
    int count = 0;
    for (int i = 0; i < columns->natts; i++)
        count += TupleDescAttr(columns, i)->attisdropped || TupleDescAttr(columns, i)->attgenerated ? 0 : 1;
    return count;
}

} // namespace

std::optional<int> unset_batch_size(Relation foreign_table) {
    const ForeignTable& table = *GetForeignTable(RelationGetRelid(foreign_table));
    const ForeignServer& server = *GetForeignServer(table.serverid);
    if (!is_postgres_fdw(server) || option_named(table.options, "batch_size") != nullptr ||
        option_named(server.options, "batch_size") != nullptr)
        return std::nullopt;

    // For an AFTER trigger it fetches the stored row, which it can do for only one.
    const TriggerDesc* triggers = foreign_table->trigdesc;
    int parameters = count_parameters(RelationGetDescr(foreign_table));
    if (parameters == 0 || has_before_row_triggers(triggers) ||
        (triggers != nullptr && triggers->trig_insert_after_row))
        return std::nullopt;
    return std::min(most_rows, most_parameters / parameters);
}

} // namespace parallel_copy
