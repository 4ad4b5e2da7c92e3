#include "server/queries.hpp"

#include "server/memory.hpp"

namespace parallel_copy {

void with_queries(Action action) {
    if (SPI_connect() != SPI_OK_CONNECT)
        elog(ERROR, "SPI_connect failed");
    action();
    SPI_finish();
}

void run_query(const char* statement) {
    if (SPI_execute(statement, false, 0) < 0)
        elog(ERROR, "could not run \"%s\"", statement);
}

void register_rows(const char* name, TupleDesc columns, Tuplestorestate* rows) {
    auto* relation = make<EphemeralNamedRelationData>();
    relation->md.name = pstrdup(name);
    relation->md.tupdesc = columns;
    relation->md.enrtype = ENR_NAMED_TUPLESTORE;
    // Our plans are the same for any number, and a high cost would only start the JIT.
    relation->md.enrtuples = 1;
    relation->reldata = rows;
    if (SPI_register_relation(relation) != SPI_OK_REL_REGISTER)
        elog(ERROR, "SPI_register_relation failed");
}

uint64 run_utility(Node* statement, const char* text, ProcessUtilityContext context) {
    auto* planned = makeNode(PlannedStmt);
    planned->commandType = CMD_UTILITY;
    planned->utilityStmt = statement;
    QueryCompletion completion;
    InitializeQueryCompletion(&completion);
    ProcessUtility(planned, text, false, context, nullptr, nullptr, None_Receiver, &completion);
    return completion.nprocessed;
}

} // namespace parallel_copy
