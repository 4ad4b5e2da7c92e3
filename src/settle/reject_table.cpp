#include "settle/reject_table.hpp"

#include "server/printable.hpp"
#include "server/queries.hpp"
#include "server/table_creation.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
}

namespace parallel_copy {
namespace {

struct Column {
    const char* name;
    Oid type;
    bool nullable;
};

// A stored format: every later release must be able to write to a table with just these columns.
constexpr std::array<Column, 8> reject_columns{{{"loaded_at", TIMESTAMPTZOID, false},
                                                {"target", TEXTOID, false},
                                                {"file", TEXTOID, true},
                                                {"line", INT8OID, false},
                                                {"column_name", TEXTOID, true},
                                                {"sqlstate", TEXTOID, false},
                                                {"message", TEXTOID, false},
                                                {"raw", BYTEAOID, false}}};

constexpr const char* rows_relation = "parallel_copy_rejects";

const char* column_list(bool with_types) {
    StringInfoData list;
    initStringInfo(&list);
    for (const Column& column : reject_columns) {
        appendStringInfo(&list, "%s%s", list.len > 0 ? ", " : "", column.name);
        if (with_types)
            appendStringInfo(&list, " %s%s", format_type_be_qualified(column.type),
                             column.nullable ? "" : " NOT NULL");
    }
    return list.data;
}

// Only the parsed parts of the name, quoted again, ever go into a statement.
const char* find_or_create(const char* given_name, Relation target) {
    RangeVar* name = makeRangeVarFromNameList(versions::parse_qualified_name(given_name));
    Oid table = find_or_claim_table(name);
    if (table == RelationGetRelid(target))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("the reject table cannot be the table that is loaded"));
    const char* quoted = qualified_name(name, table);
    if (!OidIsValid(table))
        with_queries([&] { run_query(psprintf("CREATE TABLE %s (%s)", quoted, column_list(true))); });
    return quoted;
}

TupleDesc describe_rows() {
    TupleDesc columns = CreateTemplateTupleDesc(reject_columns.size());
    AttrNumber attribute = 0;
    for (const Column& column : reject_columns)
        TupleDescInitEntry(columns, ++attribute, column.name, column.type, -1, 0);
    return columns;
}

Datum string_datum(std::string_view bytes) {
    return PointerGetDatum(cstring_to_text_with_len(bytes.data(), static_cast<int>(bytes.size())));
}

} // namespace

RejectTable::RejectTable(const char* name, Relation target)
    : name_(find_or_create(name, target)),
      target_name_(string_datum(quote_qualified_identifier(
          get_namespace_name_or_temp(RelationGetNamespace(target)), RelationGetRelationName(target)))),
      loaded_at_(GetCurrentTimestamp()), columns_(describe_rows()),
      rows_(tuplestore_begin_heap(false, false, work_mem)) {
    // This checks columns and rights now and not hours later, and fires no trigger.
    run_insert("EXPLAIN ");
}

void RejectTable::run_insert(const char* prefix) {
    with_queries([&] {
        register_rows(rows_relation, columns_, rows_);
        run_query(psprintf("%sINSERT INTO %s (%s) SELECT * FROM %s", prefix, name_, column_list(false),
                           rows_relation));
    });
}

void RejectTable::add(const Reject& reject, const char* file, uint64 line, const bytea* raw) {
    std::array<Datum, reject_columns.size()> values{
        TimestampTzGetDatum(loaded_at_),           target_name_,
        string_datum(file != nullptr ? file : ""), Int64GetDatum(static_cast<int64>(line)),
        string_datum(printable(reject.column)),    string_datum(unpack_sql_state(reject.sqlstate)),
        string_datum(printable(reject.message)),   PointerGetDatum(raw)};
    std::array<bool, reject_columns.size()> nulls{false, false, file == nullptr, false,
                                                  reject.column.empty()};
    tuplestore_putvalues(rows_, columns_, values.data(), nulls.data());
}

void RejectTable::close() {
    if (tuplestore_tuple_count(rows_) > 0)
        run_insert("");
    tuplestore_end(rows_);
}

} // namespace parallel_copy
