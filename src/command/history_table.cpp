#include "command/history_table.hpp"

#include "model/managers.hpp"
#include "server/printable.hpp"
#include "server/queries.hpp"
#include "server/table_creation.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "common/hashfn.h"
#include "storage/lock.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"
#include "utils/snapmgr.h"
#include "utils/timestamp.h"
}

namespace parallel_copy {
namespace {

struct Column {
    const char* name;
    Oid type;
    const char* clauses;
    bool is_compared; // Another type could cut or round it, and no later load would find the record.
};

// A stored format: every later release must be able to use a table with just these columns, and must spell
// the first two alike.
constexpr std::array<Column, 9> history_columns{{{"target", TEXTOID, "COLLATE pg_catalog.\"C\"", true},
                                                 {"file", TEXTOID, "COLLATE pg_catalog.\"C\"", true},
                                                 {"size", INT8OID, "", true},
                                                 {"modified_at", TIMESTAMPTZOID, "", true},
                                                 {"modified_ns", INT4OID, "", true},
                                                 {"loaded_at", TIMESTAMPTZOID, "", false},
                                                 {"rows_loaded", INT8OID, "", false},
                                                 {"rows_rejected", INT8OID, "", false},
                                                 {"rows_skipped", INT8OID, "", false}}};

constexpr const char* rows_relation = "parallel_copy_files";
// With a target's name, it fits an entry of a B-tree.
constexpr std::size_t max_key_size = 2048;

const char* column_list(bool with_types) {
    StringInfoData list;
    initStringInfo(&list);
    for (const Column& column : history_columns) {
        appendStringInfo(&list, "%s%s", list.len > 0 ? ", " : "", column.name);
        if (with_types)
            appendStringInfo(&list, " %s %s", format_type_be_qualified(column.type), column.clauses);
    }
    return list.data;
}

// The server's quoting changes with its keywords and with quote_all_identifiers. A cast to regclass reads
// this one too.
void append_identifier(StringInfo text, std::string_view name) {
    const bool is_plain =
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_0123456789") == std::string_view::npos &&
        name.find_first_of("0123456789") != 0;
    appendStringInfoString(text, is_plain ? "" : "\"");
    for (char byte : name) {
        if (byte == '"')
            appendStringInfoChar(text, byte);
        appendStringInfoChar(text, byte);
    }
    appendStringInfoString(text, is_plain ? "" : "\"");
}

const char* name_of_target(const RangeVar* name, Oid table) {
    const Oid schema = OidIsValid(table) ? get_rel_namespace(table) : RangeVarGetCreationNamespace(name);
    StringInfoData text;
    initStringInfo(&text);
    append_identifier(&text, get_namespace_name_or_temp(schema));
    appendStringInfoChar(&text, '.');
    append_identifier(&text, name->relname);
    return text.data;
}

bool has_column(Oid table, const Column& column) {
    const AttrNumber attribute = get_attnum(table, column.name);
    if (attribute == InvalidAttrNumber || !column.is_compared)
        return attribute != InvalidAttrNumber;
    Oid type = InvalidOid;
    int32 typmod = -1;
    Oid collation = InvalidOid;
    get_atttypetypmodcoll(table, attribute, &type, &typmod, &collation);
    return type == column.type && (typmod == -1 || typmod == MAX_TIMESTAMP_PRECISION);
}

template <class Number>
std::optional<Number> number_in(HeapTuple row, int column) {
    bool is_null = false;
    const Datum value = SPI_getbinval(row, SPI_tuptable->tupdesc, column, &is_null);
    return is_null ? std::nullopt : std::optional(static_cast<Number>(value));
}

} // namespace

FileVersion FileVersion::of(uint64 size, int64 nanoseconds_since_1970) {
    constexpr int64 in_microsecond = 1000;
    const int64 beyond = (nanoseconds_since_1970 % in_microsecond + in_microsecond) % in_microsecond;
    return {static_cast<int64>(size),
            time_t_to_timestamptz(0) + (nanoseconds_since_1970 - beyond) / in_microsecond,
            static_cast<int32>(beyond)};
}

bool FileVersion::describes(const FileVersion& file) const {
    return (!size || size == file.size) &&
           (!modified_at ||
            (modified_at == file.modified_at && (!modified_ns || modified_ns == file.modified_ns)));
}

// Only the parsed parts of the name, quoted again, ever go into a statement.
HistoryTable::HistoryTable(const char* name, const RangeVar* target, Oid target_id)
    : target_(name_of_target(target, target_id)) {
    const RangeVar* parsed = makeRangeVarFromNameList(versions::parse_qualified_name(name));
    Oid table = find_or_claim_table(parsed);
    if (OidIsValid(table) && table == target_id)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("the load history cannot be the table that is loaded"));
    name_ = qualified_name(parsed, table);
    if (!OidIsValid(table)) {
        create();
        table = RangeVarGetRelid(parsed, RowExclusiveLock, false);
    }
    check(table);
    // This checks the rights now and not hours later, and fires no trigger.
    insert("EXPLAIN ", {});
    take_turn(table);
    loaded_at_ = GetCurrentTimestamp();
}

void HistoryTable::create() const {
    with_queries([&] {
        run_query(psprintf("CREATE TABLE %s (%s, PRIMARY KEY (target, file))", name_, column_list(true)));
    });
    CommandCounterIncrement();
}

// A record that this load could not see would let a file load twice.
void HistoryTable::check(Oid table) const {
    const char kind = get_rel_relkind(table);
    if (kind != RELKIND_RELATION && kind != RELKIND_PARTITIONED_TABLE)
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg("load history %s is not an ordinary or partitioned table", name_));
    refuse_citus_table(table, "load history");
    if (check_enable_rls(table, InvalidOid, false) == RLS_ENABLED)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("load history %s has row-level security", name_),
                errdetail("A policy could hide that a file was loaded."));
    for (const Column& column : history_columns) {
        if (!has_column(table, column))
            ereport(ERROR, errcode(ERRCODE_INVALID_TABLE_DEFINITION),
                    errmsg("load history %s needs a column \"%s\" of type %s", name_, column.name,
                           format_type_be(column.type)));
    }
    if (get_rel_persistence(table) != RELPERSISTENCE_TEMP)
        PreventCommandIfReadOnly("COPY FROM");
}

// A lock for each file could fill the lock table, and the user's own table may have no key to wait on.
void HistoryTable::take_turn(Oid table) const {
    // The functions for advisory locks use 1 and 2, so users cannot take this lock.
    constexpr uint16 lock_space = 0x7068;
    LOCKTAG tag;
    SET_LOCKTAG_ADVISORY(tag, MyDatabaseId, table, string_hash(target_, std::strlen(target_) + 1),
                         lock_space);
    (void)LockAcquire(&tag, ExclusiveLock, false, false);
}

const char* HistoryTable::key_for(std::string_view real_path) {
    Array<char> doubled;
    for (char byte : real_path) {
        if (byte == '\\')
            doubled.push(byte);
        doubled.push(byte);
    }
    const char* key = printable({doubled.data(), doubled.size()});
    doubled.release();
    if (std::strlen(key) > max_key_size)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("the path of file \"%s\" is too long for a load history", key),
                errdetail("The limit is %zu bytes.", max_key_size));
    return key;
}

// The transaction's snapshot may be older than the commit that we have waited for.
//
// A plan that is made for the array either probes an index with it or hashes it. A join could be planned to
// read the table once for each file.
void HistoryTable::run_on_records(const char* command, std::span<const char* const> files) const {
    const std::span<Datum> keys = make_span<Datum>(files.size());
    std::ranges::transform(files, keys.begin(), [](const char* file) { return CStringGetTextDatum(file); });
    std::array<Oid, 2> types{TEXTOID, TEXTARRAYOID};
    std::array<Datum, 2> values{CStringGetTextDatum(target_),
                                PointerGetDatum(construct_array(keys.data(), static_cast<int>(keys.size()),
                                                                TEXTOID, -1, false, TYPALIGN_INT))};
    const char* query =
        psprintf("%s FROM %s WHERE target OPERATOR(pg_catalog.=) $1 AND file OPERATOR(pg_catalog.=) ANY ($2)",
                 command, name_);

    const int level = NewGUCNestLevel();
    set_config_option("plan_cache_mode", "force_custom_plan", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE,
                      true, 0, false);
    SPIPlanPtr plan = SPI_prepare(query, types.size(), types.data());
    if (plan == nullptr || SPI_execute_snapshot(plan, values.data(), nullptr, GetLatestSnapshot(),
                                                InvalidSnapshot, false, true, 0) < 0)
        elog(ERROR, "could not run \"%s\"", query);
    AtEOXact_GUC(true, level);
}

std::span<const FileRecord> HistoryTable::find(std::span<const char* const> files) const {
    MemoryContext memory = CurrentMemoryContext;
    Array<FileRecord> records;
    with_queries([&] {
        run_on_records("SELECT file, size, modified_at, modified_ns", files);
        for (HeapTuple row : std::span(SPI_tuptable->vals, SPI_processed))
            records.push(
                {MemoryContextStrdup(memory, SPI_getvalue(row, SPI_tuptable->tupdesc, 1)),
                 {number_in<int64>(row, 2), number_in<TimestampTz>(row, 3), number_in<int32>(row, 4)}});
    });
    std::ranges::sort(records, {}, [](const FileRecord& record) { return std::string_view(record.file); });
    return records.span();
}

void HistoryTable::remove(std::span<const char* const> files) const {
    with_queries([&] { run_on_records("DELETE", files); });
}

void HistoryTable::add(std::span<const FileRecord> records) const {
    if (insert("", records) != records.size())
        ereport(ERROR, errcode(ERRCODE_TRIGGERED_ACTION_EXCEPTION),
                errmsg("load history %s did not take a record for each file", name_),
                errdetail("A trigger or rule has dropped some, and their files would be loaded again."));
}

uint64 HistoryTable::insert(const char* prefix, std::span<const FileRecord> records) const {
    uint64 inserted = 0;
    with_queries([&] {
        TupleDesc columns = CreateTemplateTupleDesc(history_columns.size());
        AttrNumber attribute = 0;
        for (const Column& column : history_columns)
            TupleDescInitEntry(columns, ++attribute, column.name, column.type, -1, 0);

        Tuplestorestate* rows = tuplestore_begin_heap(false, false, work_mem);
        const Datum target = CStringGetTextDatum(target_);
        for (const auto& [file, version, counts] : records) {
            std::array<Datum, history_columns.size()> values{
                target,
                CStringGetTextDatum(file),
                Int64GetDatum(version.size.value_or(0)),
                TimestampTzGetDatum(version.modified_at.value_or(0)),
                Int32GetDatum(version.modified_ns.value_or(0)),
                TimestampTzGetDatum(loaded_at_),
                Int64GetDatum(counts.stored),
                Int64GetDatum(counts.rejected),
                Int64GetDatum(counts.skipped())};
            std::array<bool, history_columns.size()> nulls{};
            tuplestore_putvalues(rows, columns, values.data(), nulls.data());
        }
        register_rows(rows_relation, columns, rows);
        run_query(psprintf("%sINSERT INTO %s (%s) SELECT * FROM %s", prefix, name_, column_list(false),
                           rows_relation));
        inserted = SPI_processed;
        tuplestore_end(rows);
    });
    return inserted;
}

} // namespace parallel_copy
