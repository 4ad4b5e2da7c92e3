#include "command/loaded_sequences.hpp"

#include "server/bypass/sequence_block.hpp"
#include "server/locks.hpp"
#include "server/relations.hpp"
#include "server/versions/common.hpp"

extern "C" {
#include "catalog/pg_type.h"
#include "commands/sequence.h"
#include "nodes/nodeFuncs.h"
#include "rewrite/rewriteHandler.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/fmgroids.h"
}

namespace parallel_copy {
namespace {

bool is_integer(Oid type) {
    const Oid base = getBaseType(type);
    return base == INT2OID || base == INT4OID || base == INT8OID;
}

// The default tells, and not who owns the sequence: partitions and copies of a table share its sequence.
Oid sequence_of(Relation table, AttrNumber attribute) {
    const FormData_pg_attribute& column = *TupleDescAttr(RelationGetDescr(table), attribute - 1);
    if ((!column.atthasdef && !column.attidentity) || column.attgenerated || !is_integer(column.atttypid))
        return InvalidOid;
    Node* value = strip_implicit_coercions(build_column_default(table, attribute));
    if (value != nullptr && IsA(value, NextValueExpr))
        return castNode(NextValueExpr, value)->seqid;
    if (value == nullptr || !IsA(value, FuncExpr) || castNode(FuncExpr, value)->funcid != F_NEXTVAL)
        return InvalidOid;
    auto* name = static_cast<Node*>(linitial(castNode(FuncExpr, value)->args));
    if (!IsA(name, Const) || castNode(Const, name)->constisnull)
        return InvalidOid;
    const Oid sequence = DatumGetObjectId(castNode(Const, name)->constvalue);
    return get_rel_relkind(sequence) == RELKIND_SEQUENCE ? sequence : InvalidOid;
}

// A partition that was attached may have no default, and before PostgreSQL 17 none has its root's identity.
// Null for another table, and if that would need a wait which is not wanted.
Relation open_root(Relation table, bool may_wait) {
    const Oid root = root_of(RelationGetRelid(table));
    if (root == RelationGetRelid(table))
        return nullptr;
    if (may_wait)
        LockRelationOid(root, AccessShareLock);
    else if (!try_to_lock(root, AccessShareLock))
        return nullptr;
    return table_open(root, NoLock);
}

// As setval() does.
void claim_for_moving(Oid sequence) {
    const AclResult right = pg_class_aclcheck(sequence, GetUserId(), ACL_UPDATE);
    if (right != ACLCHECK_OK)
        ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
                errmsg("permission denied for sequence %s", get_rel_name(sequence)),
                errdetail("COPY option \"advance_sequences\" needs the UPDATE privilege on it."));
    if (get_rel_persistence(sequence) != RELPERSISTENCE_TEMP)
        PreventCommandIfReadOnly("setval()");
    LockRelationOid(sequence, RowExclusiveLock);
}

// Whether there is a notice tells of the sequence's value too. One that cycles is meant to repeat values.
bool may_report(Oid sequence) {
    return pg_class_aclcheck(sequence, GetUserId(), ACL_SELECT | ACL_USAGE) == ACLCHECK_OK &&
           !parameters_of_sequence(sequence).seqcycle;
}

int64 furthest_of(ValueRange values, const FormData_pg_sequence& parameters) {
    return parameters.seqincrement > 0 ? values.most : values.least;
}

void advance(Oid sequence, ValueRange values) {
    const FormData_pg_sequence parameters = parameters_of_sequence(sequence);
    const int64 furthest = furthest_of(values, parameters);
    if (!move_sequence_past(sequence, furthest) || parameters.seqcache == 1)
        return;
    // This connection may have cached earlier values. The server forgets those of all sequences, or none.
    for (int64 drawn = 0; drawn < parameters.seqcache; drawn++) {
        CHECK_FOR_INTERRUPTS();
        const int64 value = nextval_internal(sequence, false);
        if (parameters.seqincrement > 0 ? value >= furthest : value <= furthest)
            return;
    }
}

struct WatchedFunction {
    FmgrInfo function;
    ValueWatch* watch;
    std::size_t column;
};

// Stands in for the input or receive function of a column.
Datum read_and_note(FunctionCallInfo call) {
    auto& watched = *static_cast<WatchedFunction*>(call->flinfo->fn_extra);
    FmgrInfo* own = std::exchange(call->flinfo, &watched.function);
    const Datum value = FunctionCallInvoke(call);
    call->flinfo = own;
    if (!call->isnull)
        watched.watch->note_value(watched.column, value);
    return value;
}

} // namespace

LoadedSequences::LoadedSequences(Relation target, const InputPlan& input, const Request& request)
    : advances_(request.advances_sequences.value_or(false)) {
    // A statement with none of our options may be pg_restore's, which sets the sequences afterwards.
    if (!request.advances_sequences.value_or(request.named_by_statement))
        return;
    Relation root = open_root(target, advances_);
    for (int i = 0; i < RelationGetNumberOfAttributes(target); i++) {
        Form_pg_attribute column = TupleDescAttr(RelationGetDescr(target), i);
        if (column->attisdropped)
            continue;
        Oid sequence = sequence_of(target, column->attnum);
        if (!OidIsValid(sequence) && root != nullptr)
            sequence = sequence_of(root, get_attnum(RelationGetRelid(root), NameStr(column->attname)));
        if (OidIsValid(sequence) && input.reads(column->attnum))
            add(sequence, column);
    }
    if (root != nullptr)
        table_close(root, AccessShareLock);
    if (!columns_.empty())
        watch_ = make<ValueWatch>(columns_.span());
}

void LoadedSequences::add(Oid sequence, Form_pg_attribute column) {
    if (advances_)
        claim_for_moving(sequence);
    else if (!may_report(sequence))
        return;
    const FormData_pg_sequence parameters = parameters_of_sequence(sequence);
    sequences_.push(sequence);
    columns_.push({column->attname, column->attnum, column->attlen, {parameters.seqmin, parameters.seqmax}});
}

void LoadedSequences::watch_load(LoadPlan& plan) const {
    plan.watched_columns = columns_.span();
    plan.watch = watch_;
}

bool LoadedSequences::can_watch_stock(CopyFromState copy) const {
    return watch_ == nullptr ||
           (copy->whereClause == nullptr && !versions::newer_options(copy->opts).skip_bad_rows);
}

void LoadedSequences::watch_stock(CopyFromState copy) const {
    for (std::size_t i = 0; i < columns_.size() && can_watch_stock(copy); i++) {
        FmgrInfo& function = copy->in_functions[columns_[i].attribute - 1];
        function.fn_extra = make<WatchedFunction>(WatchedFunction{function, watch_, i});
        function.fn_addr = read_and_note;
    }
}

void LoadedSequences::finish() const {
    for (std::size_t i = 0; i < sequences_.size(); i++) {
        if (watch_->ranges()[i].is_empty())
            continue;
        if (advances_)
            advance(sequences_[i], watch_->ranges()[i]);
        else
            report_if_behind(i);
    }
}

// A notice is worth no wait, and no lock that stock COPY would not keep.
void LoadedSequences::report_if_behind(std::size_t number) const {
    const Oid sequence = sequences_[number];
    if (!try_to_lock(sequence, AccessShareLock))
        return;
    if (const char* name = get_rel_name(sequence)) {
        const int64 furthest = furthest_of(watch_->ranges()[number], parameters_of_sequence(sequence));
        if (sequence_is_behind(sequence, furthest))
            ereport(NOTICE,
                    errmsg("sequence \"%s\" is behind the values loaded into column \"%s\"", name,
                           NameStr(columns_[number].name)),
                    errhint("Move it past " INT64_FORMAT " with setval(). A load with advance_sequences true "
                            "does that itself.",
                            furthest));
    }
    UnlockRelationOid(sequence, AccessShareLock);
}

} // namespace parallel_copy
