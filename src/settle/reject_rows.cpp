#include "settle/reject_rows.hpp"

#include "model/line_number.hpp"
#include "model/managers.hpp"
#include "server/printable.hpp"
#include "server/versions/common.hpp"
#include "server/versions/rights.hpp"
#include "settle/reject_guard.hpp"

extern "C" {
#include "access/sysattr.h"
#include "access/table.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/objectaddress.h"
#include "catalog/pg_operator.h"
#include "commands/trigger.h"
#include "parser/parse_relation.h"
#include "storage/lmgr.h"
#include "tcop/utility.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"
#include "utils/snapmgr.h"
}

namespace parallel_copy {
namespace {

namespace columns = reject_columns;

// The stronger lock keeps out other retries and new code on the table, and lets loads go on.
Relation open_for_retry(Oid id) {
    // Before the locks, which a user without rights must not hold.
    if (pg_class_aclcheck(id, GetUserId(), ACL_DELETE) != ACLCHECK_OK)
        aclcheck_error(ACLCHECK_NO_PRIV, get_relkind_objtype(get_rel_relkind(id)), get_rel_name(id));
    PreventCommandIfParallelMode("retry()");
    PreventCommandDuringRecovery("retry()");
    LockRelationOid(id, ShareUpdateExclusiveLock);
    Relation table = table_open(id, RowExclusiveLock);
    if (!table->rd_islocaltemp)
        PreventCommandIfReadOnly("retry()");
    if (table->rd_rel->relkind != RELKIND_RELATION || RELATION_IS_OTHER_TEMP(table) ||
        manager_of(id) != Manager::none)
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg("\"%s\" is not an ordinary table of this connection", RelationGetRelationName(table)),
                table->rd_rel->relkind == RELKIND_PARTITIONED_TABLE ? errhint("Retry each of its partitions.")
                                                                    : 0);
    if (check_enable_rls(id, InvalidOid, false) == RLS_ENABLED)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("cannot retry a reject table with row-level security"));
    return table;
}

std::string_view bytes_in(Datum value) {
    const varlena* copy = pg_detoast_datum_copy(reinterpret_cast<varlena*>(DatumGetPointer(value)));
    return {VARDATA(copy), VARSIZE(copy) - VARHDRSZ};
}

bool may_stand_for(Oid type, Oid usual) {
    if (usual == TEXTOID)
        return type == VARCHAROID || type == BPCHAROID || type == NAMEOID;
    return (usual == INT8OID && type == INT4OID) || (usual == TIMESTAMPTZOID && type == TIMESTAMPOID);
}

const char* string_or_empty(const char* text) {
    return text != nullptr ? text : "";
}

} // namespace

bool StoredReject::is_from_same_input(const StoredReject& other) const {
    return loaded_at == other.loaded_at && load == other.load && std::strcmp(target, other.target) == 0 &&
           std::strcmp(string_or_empty(file), string_or_empty(other.file)) == 0;
}

RejectRows::RejectRows(Oid table, const char* files, bool is_trusted)
    : table_(open_for_retry(table)), is_trusted_(is_trusted) {
    find_columns();
    check_rights();
    refuse_code_of_others(table_, is_trusted_);
    // Taken after the lock, so that it shows what an earlier retry has left.
    snapshot_ = RegisterSnapshot(GetTransactionSnapshot());
    row_ = table_slot_create(table_, nullptr);
    sort(files);
}

// Loads cast their values, so a column may have another of the server's own types.
void RejectRows::find_columns() {
    const std::size_t count = columns::has_all(table()) ? columns::all.size() : columns::required;
    for (std::size_t i = 0; i < count; i++) {
        const columns::Column& column = columns::all[i];
        attributes_[i] = get_attnum(table(), column.name);
        const Oid type = attributes_[i] > 0 ? get_atttype(table(), attributes_[i]) : InvalidOid;
        if (type != column.type && !may_stand_for(type, column.type))
            ereport(
                ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg("\"%s\" is not a reject table", RelationGetRelationName(table_)),
                errdetail("It has no column \"%s\" of type %s.", column.name, format_type_be(column.type)));
    }
}

void RejectRows::check_rights() {
    auto& needed = versions::needed_permissions(
        addRangeTableEntryForRelation(parse_, table_, RowExclusiveLock, nullptr, false, false));
    needed.requiredPerms = ACL_SELECT | ACL_UPDATE | ACL_DELETE;
    auto add = [&](Bitmapset*& set, std::size_t column) {
        if (attributes_[column] != InvalidAttrNumber)
            set = bms_add_member(set, attributes_[column] - FirstLowInvalidHeapAttributeNumber);
    };
    for (std::size_t i = 0; i < attributes_.size(); i++)
        add(needed.selectedCols, i);
    for (const auto column :
         {columns::column_name, columns::sqlstate, columns::message, columns::text, columns::hash})
        add(needed.updatedCols, column);
    versions::check_permissions(parse_);
}

std::optional<Datum> RejectRows::value_of(columns::Number column) const {
    bool is_null = attributes_[column] == InvalidAttrNumber;
    const Datum value = is_null ? 0 : slot_getattr(row_, attributes_[column], &is_null);
    return is_null ? std::nullopt : std::optional(value);
}

const char* RejectRows::string_of(columns::Number column) const {
    const std::optional<Datum> value = value_of(column);
    Oid function = InvalidOid;
    bool is_varlena = false;
    getTypeOutputInfo(TupleDescAttr(RelationGetDescr(table_), attributes_[column] - 1)->atttypid, &function,
                      &is_varlena);
    return value ? OidOutputFunctionCall(function, *value) : nullptr;
}

int64 RejectRows::number_in(columns::Number column) const {
    const Datum value = value_of(column).value_or(0);
    const Oid type = TupleDescAttr(RelationGetDescr(table_), attributes_[column] - 1)->atttypid;
    return type == INT4OID ? DatumGetInt32(value) : DatumGetInt64(value);
}

void RejectRows::sort(const char* files) {
    constexpr int key_count = 4;
    constexpr std::array<Oid, key_count> types{INT8OID, TEXTOID, INT8OID, TIDOID};
    std::array<AttrNumber, key_count> numbers{1, 2, 3, 4};
    std::array<Oid, key_count> operators{Int8LessOperator, TextLessOperator, Int8LessOperator,
                                         TIDLessOperator};
    std::array<Oid, key_count> collations{InvalidOid, C_COLLATION_OID, InvalidOid, InvalidOid};
    std::array<bool, key_count> nulls_first{};
    TupleDesc keys = CreateTemplateTupleDesc(key_count);
    for (const AttrNumber number : numbers)
        TupleDescInitEntry(keys, number, nullptr, types[number - 1], -1, 0);
    order_ = tuplesort_begin_heap(keys, key_count, numbers.data(), operators.data(), collations.data(),
                                  nulls_first.data(), work_mem, nullptr, TUPLESORT_NONE);
    key_ = MakeSingleTupleTableSlot(keys, &TTSOpsMinimalTuple);

    MemoryContext memory = make_context("parallel_copy reject");
    TableScanDesc scan = table_beginscan(table_, snapshot_, 0, nullptr);
    while (table_scan_getnextslot(scan, ForwardScanDirection, row_)) {
        CHECK_FOR_INTERRUPTS();
        MemoryContext outer = MemoryContextSwitchTo(memory);
        std::array<Datum, key_count> values{Int64GetDatum(number_in(columns::loaded_at)),
                                            CStringGetTextDatum(string_or_empty(string_of(columns::file))),
                                            Int64GetDatum(number_in(columns::line)),
                                            PointerGetDatum(&row_->tts_tid)};
        if (files == nullptr || DatumGetBool(DirectFunctionCall2Coll(textlike, C_COLLATION_OID, values[1],
                                                                     CStringGetTextDatum(files)))) {
            ExecClearTuple(key_);
            std::ranges::copy(values, key_->tts_values);
            std::fill_n(key_->tts_isnull, key_count, false);
            tuplesort_puttupleslot(order_, ExecStoreVirtualTuple(key_));
        }
        MemoryContextSwitchTo(outer);
        MemoryContextReset(memory);
    }
    table_endscan(scan);
    MemoryContextDelete(memory);
    tuplesort_performsort(order_);
}

// Returns false if the row is gone. One that is being mended is waited for, and taken as it then is.
bool RejectRows::lock(ItemPointerData place) {
    TM_FailureData failure;
    const TM_Result result = table_tuple_lock(
        table_, &place, snapshot_, row_, GetCurrentCommandId(true), LockTupleExclusive, LockWaitBlock,
        IsolationUsesXactSnapshot() ? 0 : TUPLE_LOCK_FLAG_FIND_LAST_VERSION, &failure);
    if ((result == TM_Updated || result == TM_Deleted) && IsolationUsesXactSnapshot())
        ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
                errmsg("could not serialize access due to concurrent update"));
    return result == TM_Ok;
}

StoredReject RejectRows::read_locked() {
    // Room is left for the lines that mending adds.
    constexpr auto last_line = static_cast<int64>(line_before_file(1) / 2);
    StoredReject row{.place = row_->tts_tid,
                     .loaded_at = number_in(columns::loaded_at),
                     .target = string_or_empty(string_of(columns::target)),
                     .file = string_of(columns::file),
                     .line = static_cast<uint64>(std::clamp<int64>(number_in(columns::line), 1, last_line))};
    if (const std::optional<Datum> raw = value_of(columns::raw))
        row.raw = bytes_in(*raw);
    if (const std::optional<Datum> text = value_of(columns::text))
        row.text = bytes_in(*text);
    if (value_of(columns::hash))
        row.hash = number_in(columns::hash);
    if (const std::optional<Datum> load = value_of(columns::load)) {
        const std::string_view contents = bytes_in(*load);
        row.load = std::string_view(contents.data() - VARHDRSZ, contents.size() + VARHDRSZ);
    }
    ExecClearTuple(row_);
    return row;
}

std::optional<StoredReject> RejectRows::next() {
    for (;;) {
        CHECK_FOR_INTERRUPTS();
        std::optional<ItemPointerData> place = std::exchange(held_, std::nullopt);
        if (!place) {
            if (!tuplesort_gettupleslot(order_, true, false, key_, nullptr))
                return std::nullopt;
            bool is_null = false;
            place = *reinterpret_cast<ItemPointer>(
                DatumGetPointer(slot_getattr(key_, key_->tts_tupleDescriptor->natts, &is_null)));
        }
        if (lock(*place))
            return read_locked();
    }
}

void RejectRows::set_string(TupleTableSlot* row, columns::Number column, const char* value) const {
    const int index = attributes_[column] - 1;
    Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(table_), index);
    Oid function = InvalidOid;
    Oid parameter = InvalidOid;
    getTypeInputInfo(attribute->atttypid, &function, &parameter);
    row->tts_isnull[index] = value == nullptr;
    row->tts_values[index] =
        OidInputFunctionCall(function, const_cast<char*>(value), parameter, attribute->atttypmod);
}

void RejectRows::fill(TupleTableSlot* row, const StoredReject& changes) const {
    const Reject error = changes.error.value_or(Reject{});
    const int count = RelationGetDescr(table_)->natts;
    slot_getallattrs(row_);
    ExecClearTuple(row);
    std::copy_n(row_->tts_values, count, row->tts_values);
    std::copy_n(row_->tts_isnull, count, row->tts_isnull);
    set_string(row, columns::column_name, error.column.empty() ? nullptr : printable(error.column));
    set_string(row, columns::sqlstate, unpack_sql_state(error.sqlstate));
    set_string(row, columns::message, printable(error.message));
    if (changes.has_new_text && attributes_[columns::text] != InvalidAttrNumber) {
        set_string(row, columns::text, changes.text ? printable(*changes.text) : nullptr);
        set_string(row, columns::hash,
                   changes.text ? psprintf(INT64_FORMAT, columns::hash_of(*changes.text)) : nullptr);
    }
    ExecStoreVirtualTuple(row);
}

void RejectRows::write_back(std::span<const StoredReject> rows) {
    // No lock keeps out the code that the load has run in this connection.
    CommandCounterIncrement();
    refuse_code_of_others(table_, is_trusted_);

    EState* estate = CreateExecutorState();
    estate->es_snapshot = snapshot_;
    estate->es_output_cid = GetCurrentCommandId(true);
    versions::init_range_table(estate, parse_->p_rtable, versions::permission_infos(parse_));
    auto* result = makeNode(ResultRelInfo);
    ExecInitResultRelation(estate, result, 1);
    ExecOpenIndices(result, false);
    TupleTableSlot* updated = table_slot_create(table_, &estate->es_tupleTable);
    auto* no_recheck = make<EPQState>(); // The rows are locked.
    AfterTriggerBeginQuery();
    for (const StoredReject& row : rows) {
        CHECK_FOR_INTERRUPTS();
        MemoryContext outer = MemoryContextSwitchTo(GetPerTupleMemoryContext(estate));
        ItemPointerData place = row.place;
        if (!table_tuple_fetch_row_version(table_, &place, SnapshotAny, row_))
            elog(ERROR, "could not fetch a locked row of the reject table");
        if (row.error)
            fill(updated, row);
        MemoryContextSwitchTo(outer);
        if (row.error)
            ExecSimpleRelationUpdate(result, estate, no_recheck, row_, updated);
        else
            ExecSimpleRelationDelete(result, estate, no_recheck, row_);
        ResetPerTupleExprContext(estate);
    }
    ExecClearTuple(row_);
    AfterTriggerEndQuery(estate);
    ExecResetTupleTable(estate->es_tupleTable, false);
    ExecCloseResultRelations(estate);
    ExecCloseRangeTableRelations(estate);
    FreeExecutorState(estate);
    CommandCounterIncrement();
}

void RejectRows::close() {
    ExecDropSingleTupleTableSlot(key_);
    ExecDropSingleTupleTableSlot(row_);
    tuplesort_end(order_);
    UnregisterSnapshot(snapshot_);
    table_close(table_, NoLock);
}

} // namespace parallel_copy
