#include "command/field_names.hpp"

#include "model/assignments.hpp"
#include "model/given_rows.hpp"

extern "C" {
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "parser/parse_relation.h"
}

namespace parallel_copy {
namespace {

constexpr std::string_view placeholder = "_";

bool has_name(List* names, const char* name) {
    return list_member(names, makeString(const_cast<char*>(name)));
}

bool goes_by_name(const Request& request, const InputPlan& plan) {
    if (plan.traits.has_typed_values)
        return !plan.matches_by_position;
    return request.format().is_own() || request.reading.header == HeaderUse::by_name;
}

} // namespace

const char* FieldNames::name_of(const FieldPlan& column) const {
    return NameStr(TupleDescAttr(RelationGetDescr(target_), column.attribute - 1)->attname);
}

AttrNumber FieldNames::listed_column(const InputPlan& plan, std::string_view name) const {
    for (const FieldPlan& column : plan.fields) {
        if (name_of(column) == name)
            return column.attribute;
    }
    return InvalidAttrNumber;
}

bool FieldNames::lists_all_operands(const InputPlan& plan) const {
    return std::ranges::all_of(assignments_.operands, [&](const Operand& operand) {
        return listed_column(plan, NameStr(operand.name)) != InvalidAttrNumber;
    });
}

void FieldNames::choose_header_use(const InputPlan& plan, Request& request) const {
    if (assignments_.operands.empty() || request.field_names != NIL || request.format().is_own())
        return;
    const bool is_open = request.detects_dialect && request.server_option("header") == nullptr;
    if (lists_all_operands(plan) ? plan.header == Header::skip && !has_column_list_
                                 : plan.header == Header::skip || is_open)
        request.reading.header = HeaderUse::by_name;
}

std::span<const FieldPlan> FieldNames::fields_named(List* names, const InputPlan& plan) const {
    if (list_length(names) > MaxAttrNumber)
        ereport(ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
                errmsg("COPY option \"fields\" can have at most %d names", MaxAttrNumber));
    Array<FieldPlan> fields;
    ListCell* cell = nullptr;
    foreach (cell, names) {
        const char* name = strVal(lfirst(cell));
        const AttrNumber column = listed_column(plan, name);
        const Operand* operand = assignments_.operand_named(name);
        const bool is_loaded =
            operand != nullptr || (column != InvalidAttrNumber && !assignments_.assigns(column));
        if (!is_loaded && column == InvalidAttrNumber && name != placeholder)
            ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
                    errmsg("field \"%s\" is not a column to load into \"%s\", and no expression reads it",
                           name, RelationGetRelationName(target_)),
                    errhint("If its values are not wanted, write _ in its place."));
        const FieldPlan field = is_loaded ? assignments_.field_for(column, operand) : FieldPlan{};
        if (is_loaded && std::ranges::count(fields, field) > 0)
            ereport(ERROR, errcode(ERRCODE_DUPLICATE_COLUMN),
                    errmsg("COPY option \"fields\" names \"%s\" more than once", name));
        fields.push(field);
    }
    return fields.span();
}

// An assigned column has a field only if an expression reads that.
std::span<const FieldPlan> FieldNames::fields_of_columns(const InputPlan& plan, bool is_final) const {
    Array<FieldPlan> fields;
    for (const FieldPlan& column : plan.fields) {
        const Operand* operand = assignments_.operand_named(name_of(column));
        if (operand != nullptr || !assignments_.assigns(column.attribute))
            fields.push(assignments_.field_for(column.attribute, operand));
        else if (has_column_list_ && is_final)
            ereport(ERROR, errcode(ERRCODE_DUPLICATE_COLUMN),
                    errmsg("column \"%s\" is both listed and assigned", name_of(column)),
                    errhint("List only the columns that the input has. To pass over a field, name it _ in "
                            "option \"fields\"."));
    }
    return fields.span();
}

void FieldNames::apply(const Request& request, InputPlan& plan, bool is_final) const {
    List* names = request.field_names;
    if (assignments_.empty() && names == NIL)
        return;
    if (plan.traits.values == ValueForm::binary && !assignments_.operands.empty())
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("COPY option \"set\" cannot read field \"%s\" in BINARY mode",
                       NameStr(assignments_.operands[0].name)),
                errdetail("The fields of that format have no text, and no type of their own."));
    const GivenRows* retried = request.rejects.retried;
    plan.assignments =
        retried != nullptr ? with_operand_types(assignments_, retried->operand_types) : assignments_;
    plan.matches_by_position |= plan.traits.has_typed_values && names != NIL;

    if (goes_by_name(request, plan)) {
        change_operands(plan.assignments, [&](Operand& operand) {
            // The load of retried rows may have found the name in other files or records.
            operand.may_be_absent = retried != nullptr || has_name(names, NameStr(operand.name));
        });
        Array<FieldPlan> fields;
        for (const FieldPlan& column : plan.fields) {
            if (!assignments_.assigns(column.attribute))
                fields.push(column);
        }
        for (const Operand& operand : assignments_.operands) {
            const AttrNumber column = listed_column(plan, NameStr(operand.name));
            if (!is_final && operand.is_first &&
                (column == InvalidAttrNumber || assignments_.assigns(column)))
                fields.push(assignments_.field_for(column, &operand));
        }
        plan.give_all_files(fields.span(), plan.file_fields.size());
        return;
    }

    plan.give_all_files(names != NIL ? fields_named(names, plan) : fields_of_columns(plan, is_final),
                        plan.file_fields.size());
    for (const Operand& operand : assignments_.operands) {
        if (!plan.reads(assignments_.attribute_of(operand)))
            raise_missing_field(operand,
                                names != NIL || plan.traits.has_typed_values
                                    ? "Name it in option \"fields\"."
                                    : "Give HEADER true if a header names it, or else name all fields in "
                                      "option \"fields\".");
    }
}

void FieldNames::apply(const Request& request, InputPlan& plan) const {
    apply(request, plan, true);
}

void FieldNames::assume(const Request& request, InputPlan& plan) const {
    apply(request, plan, false);
    change_operands(plan.assignments, [&](Operand& operand) {
        if (plan.traits.has_typed_values && operand.column == InvalidAttrNumber)
            operand.type = UNKNOWNOID;
    });
}

List* mark_forced_operands(List* options, Relation target, InputPlan& plan) {
    const Assignments& assignments = plan.assignments;
    if (assignments.operands.empty())
        return options;
    Array<FieldPlan> fields;
    fields.append(plan.fields);
    plan.fields = fields.span();

    List* kept = NIL;
    ListCell* cell = nullptr;
    foreach (cell, options) {
        DefElem* option = lfirst_node(DefElem, cell);
        const std::string_view kind = option->defname;
        if (kind != "force_null" && kind != "force_not_null") {
            kept = lappend(kept, option);
            continue;
        }

        const bool names_all = IsA(option->arg, A_Star);
        List* names = names_all ? NIL : castNode(List, option->arg);
        List* columns = list_copy(names);
        auto take = [&](const char* name) {
            const auto column = static_cast<AttrNumber>(attnameAttNum(target, name, false));
            if (column == InvalidAttrNumber || assignments.assigns(column))
                columns = list_delete(columns, makeString(const_cast<char*>(name)));
            return names_all || has_name(names, name);
        };
        for (FieldPlan& field : fields) {
            bool& is_forced = kind == "force_null" ? field.force_null : field.force_not_null;
            assignments.each_use_of(field, [&](AttrNumber use) {
                if (!assignments.is_operand(use))
                    return;
                const Operand& operand = assignments.operand(use);
                is_forced |= take(NameStr(operand.name));
                if (operand.column != InvalidAttrNumber)
                    is_forced |= take(NameStr(*attnumAttName(target, operand.column)));
            });
        }
        if (names_all)
            kept = lappend(kept, option);
        else if (columns != NIL)
            kept = lappend(kept,
                           makeDefElem(option->defname, reinterpret_cast<Node*>(columns), option->location));
    }
    return kept;
}

} // namespace parallel_copy
