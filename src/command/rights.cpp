#include "command/rights.hpp"

#include "command/statement.hpp"
#include "server/empty_query.hpp"
#include "server/versions/common.hpp"
#include "settle/conflict_clause.hpp"

extern "C" {
#include "access/sysattr.h"
#include "utils/acl.h"
}

namespace parallel_copy {
namespace {

template <class Predicate>
std::span<const FieldPlan> those_of(std::span<const FieldPlan> fields, Predicate is_wanted) {
    Array<FieldPlan> wanted;
    for (const FieldPlan& field : fields) {
        if (is_wanted(field))
            wanted.push(field);
    }
    return wanted.span();
}

} // namespace

bool Rights::may(AclMode mode, AttrNumber attribute) const {
    Oid table = RelationGetRelid(target_);
    return pg_class_aclcheck(table, GetUserId(), mode) == ACLCHECK_OK ||
           pg_attribute_aclcheck(table, attribute, GetUserId(), mode) == ACLCHECK_OK;
}

// If there is none, all stay, for the check to refuse.
std::span<const FieldPlan> Rights::insertable(std::span<const FieldPlan> fields) const {
    auto allowed = those_of(fields, [&](const FieldPlan& field) { return may(ACL_INSERT, field.attribute); });
    return allowed.empty() ? fields : allowed;
}

std::span<const FieldPlan> Rights::updatable(std::span<const FieldPlan> fields) const {
    return those_of(fields, [&](const FieldPlan& field) {
        return is_set_by_update(target_, field) && may(ACL_UPDATE, field.attribute) &&
               may(ACL_SELECT, field.attribute);
    });
}

List* Rights::names_of(std::span<const FieldPlan> fields) const {
    List* names = NIL;
    for (const FieldPlan& field : fields) {
        Form_pg_attribute column = TupleDescAttr(RelationGetDescr(target_), field.attribute - 1);
        names = lappend(names, makeString(pstrdup(NameStr(column->attname))));
    }
    return names;
}

std::span<const Oid> Rights::require(std::span<const FieldPlan> inserted,
                                     std::span<const FieldPlan> updated) {
    Bitmapset*& columns = versions::needed_permissions(entry_).insertedCols;
    columns = nullptr;
    for (const FieldPlan& field : inserted) {
        if (field.attribute != InvalidAttrNumber)
            columns = bms_add_member(columns, field.attribute - FirstLowInvalidHeapAttributeNumber);
    }
    versions::needed_permissions(entry_).updatedCols = nullptr;
    if (request_.on_conflict == OnConflict::none)
        return {};
    return analyse_conflict_clause(entry_, target_, request_.conflict_key, request_.update_columns,
                                   request_.on_conflict, updated);
}

std::optional<uint64> Rights::approve(const UtilityCall& call, List* columns) {
    std::span<const FieldPlan> listed = fields_for(columns);
    bool input_chooses = request_.input_chooses_columns();
    std::span<const FieldPlan> inserted = input_chooses ? insertable(listed) : listed;
    require(inserted, input_chooses ? updatable(inserted) : listed);
    if (!call.has_earlier_hooks()) {
        versions::check_permissions(parse_);
        return std::nullopt;
    }

    List* names = inserted.size() < listed.size() ? names_of(inserted) : call.copy().attlist;
    if (std::optional<uint64> rows = call.submit_for_approval(names, request_.manager == Manager::citus))
        return rows;
    // The server has checked what its own COPY needs, for the table that it found under the name.
    if (request_.on_conflict != OnConflict::none)
        check_rights_in_query(parse_);
    else
        check_rights_without_hooks(parse_);
    return std::nullopt;
}

void Rights::set_aside_forbidden(InputPlan& plan) const {
    auto is_allowed = [&](const FieldPlan& field) {
        const bool is_updated = is_set_by_update(target_, field);
        return may(ACL_INSERT, field.attribute) &&
               (request_.on_conflict != OnConflict::update || request_.update_columns != NIL ||
                (is_updated ? may(ACL_UPDATE, field.attribute) && may(ACL_SELECT, field.attribute)
                            : suits_update(target_, request_.conflict_key, field)));
    };
    // If there is none, all stay, for the check to refuse.
    if (const std::span<const FieldPlan> allowed = those_of(plan.fields, is_allowed); !allowed.empty()) {
        plan.forbidden_fields = those_of(plan.fields, std::not_fn(is_allowed));
        plan.fields = allowed;
    }
}

std::span<const Oid> Rights::confirm(std::span<const FieldPlan> fields) {
    std::span<const Oid> arbiters = require(fields, fields);
    if (request_.input_chooses_columns())
        check_rights_without_hooks(parse_);
    check_update_columns(target_, request_.update_columns, fields);
    return arbiters;
}

} // namespace parallel_copy
