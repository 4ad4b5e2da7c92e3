#include "settle/reject_table.hpp"

#include "model/managers.hpp"
#include "server/printable.hpp"
#include "server/queries.hpp"
#include "server/roles.hpp"
#include "server/table_creation.hpp"
#include "server/versions/common.hpp"
#include "settle/reject_columns.hpp"
#include "settle/seals.hpp"

extern "C" {
#include "catalog/namespace.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
}

namespace parallel_copy {
namespace {

using reject_columns::Column;
using reject_columns::string_datum;

constexpr const char* rows_relation = "parallel_copy_rejects";
constexpr const char* descriptions_relation = "parallel_copy_descriptions";

const char* column_list(std::size_t count, bool with_types) {
    StringInfoData list;
    initStringInfo(&list);
    for (const Column& column : std::span(reject_columns::all).first(count)) {
        appendStringInfo(&list, "%s%s", list.len > 0 ? ", " : "", column.name);
        if (with_types)
            appendStringInfo(&list, " %s%s", format_type_be_qualified(column.type),
                             column.nullable ? "" : " NOT NULL");
    }
    return list.data;
}

// Only the parsed parts of the name, quoted again, ever go into a statement.
const char* find_or_create(const char* given_name, Relation target, Oid& table) {
    RangeVar* name = makeRangeVarFromNameList(versions::parse_qualified_name(given_name));
    table = find_or_claim_table(name);
    if (table == RelationGetRelid(target))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("the reject table cannot be the table that is loaded"));
    const char* quoted = qualified_name(name, table);
    if (!OidIsValid(table)) {
        with_queries([&] {
            run_query(
                psprintf("CREATE TABLE %s (%s)", quoted, column_list(reject_columns::all.size(), true)));
        });
        table =
            RangeVarGetRelid(makeRangeVarFromNameList(versions::parse_qualified_name(quoted)), NoLock, false);
    }
    refuse_citus_table(table, "reject table");
    return quoted;
}

// A table is never altered: that would block its readers, and surprise its subscribers.
bool takes_descriptions(Oid table) {
    auto may_insert = [&](const Column& column) {
        return pg_attribute_aclcheck(table, get_attnum(table, column.name), GetUserId(), ACL_INSERT) ==
               ACLCHECK_OK;
    };
    return reject_columns::has_all(table) &&
           (pg_class_aclcheck(table, GetUserId(), ACL_INSERT) == ACLCHECK_OK ||
            std::ranges::all_of(std::span(reject_columns::all).subspan(reject_columns::required),
                                may_insert));
}

TupleDesc describe(std::span<const Column> columns) {
    TupleDesc descriptor = CreateTemplateTupleDesc(static_cast<int>(columns.size()));
    AttrNumber attribute = 0;
    for (const Column& column : columns)
        TupleDescInitEntry(descriptor, ++attribute, column.name, column.type, -1, 0);
    return descriptor;
}

// A description is complete only at the end of the load, so a row has its number until then.
TupleDesc describe_rows() {
    std::array columns = reject_columns::all;
    columns[reject_columns::load].type = INT4OID;
    return describe(columns);
}

} // namespace

RejectTable::RejectTable(const char* name, Relation target)
    : name_(find_or_create(name, target, table_)), keeps_descriptions_(takes_descriptions(table_)),
      target_name_(reject_columns::name_of(RelationGetRelid(target))), loaded_at_(GetCurrentTimestamp()),
      columns_(describe_rows()), rows_(tuplestore_begin_heap(false, false, work_mem)),
      description_column_(describe(std::span(reject_columns::all).last(1))),
      descriptions_(tuplestore_begin_heap(false, false, work_mem)) {
    // This checks columns and rights now and not hours later, and fires no trigger.
    run_insert("EXPLAIN ");
}

void RejectTable::run_insert(const char* prefix) {
    with_queries([&] {
        register_rows(rows_relation, columns_, rows_);
        register_rows(descriptions_relation, description_column_, descriptions_);
        const std::size_t count = keeps_descriptions_ ? reject_columns::all.size() : reject_columns::required;
        const char* last = reject_columns::all.back().name;
        const char* values = !keeps_descriptions_
                                 ? column_list(count, false)
                                 : psprintf("%s, (ARRAY(SELECT d.%s FROM %s d))[%s]",
                                            column_list(count - 1, false), last, descriptions_relation, last);
        run_query(psprintf("%sINSERT INTO %s (%s) SELECT %s FROM %s", prefix, name_,
                           column_list(count, false), values, rows_relation));
    });
}

void RejectTable::add(const Reject& reject, const char* file, uint64 line, const bytea* raw,
                      const Extras& extras) {
    std::array<Datum, reject_columns::all.size()> values{
        TimestampTzGetDatum(loaded_at_),
        string_datum(target_name_),
        string_datum(file != nullptr ? file : ""),
        Int64GetDatum(static_cast<int64>(line)),
        string_datum(printable(reject.column)),
        string_datum(unpack_sql_state(reject.sqlstate)),
        string_datum(printable(reject.message)),
        PointerGetDatum(raw),
        string_datum(extras.text.value_or("")),
        Int64GetDatum(reject_columns::hash_of(extras.text.value_or(""))),
        Int32GetDatum(static_cast<int32>(extras.description + 1))};
    std::array<bool, reject_columns::all.size()> nulls{};
    nulls[reject_columns::file] = file == nullptr;
    nulls[reject_columns::column_name] = reject.column.empty();
    nulls[reject_columns::text] = nulls[reject_columns::hash] = !extras.text;
    tuplestore_putvalues(rows_, columns_, values.data(), nulls.data());
}

void RejectTable::close(std::span<const LoadDescription> descriptions) {
    MemoryContext memory = make_context("parallel_copy description");
    for (LoadDescription load : descriptions) {
        MemoryContext outer = MemoryContextSwitchTo(memory);
        load.rejects_owner = GetUserNameFromId(owner_of(table_), false);
        Datum json = load.to_json();
        bool is_null = false;
        seal(table_, target_name_, json);
        tuplestore_putvalues(descriptions_, description_column_, &json, &is_null);
        MemoryContextSwitchTo(outer);
        MemoryContextReset(memory);
    }
    MemoryContextDelete(memory);
    if (tuplestore_tuple_count(rows_) > 0)
        run_insert("");
    tuplestore_end(rows_);
    tuplestore_end(descriptions_);
}

} // namespace parallel_copy
