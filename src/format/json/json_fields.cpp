#include "format/json/json_fields.hpp"

#include "model/assignments.hpp"

extern "C" {
#include "catalog/pg_type.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

std::span<const FieldPlan> field_for_documents(Relation target, const InputPlan& plan) {
    const std::span<const FieldPlan> fields = plan.fields;
    auto takes_json = [&](const FieldPlan& field) {
        return is_json_type(TupleDescAttr(RelationGetDescr(target), field.attribute - 1)->atttypid);
    };
    for (const Operand& operand : plan.assignments.operands) {
        if (std::strcmp(NameStr(operand.name), "document") != 0)
            raise_missing_field(operand, "With records false, the only field is called \"document\".");
    }
    const auto count = std::ranges::count_if(fields, takes_json);
    if (count == 0 && !plan.assignments.operands.empty())
        return {};
    if (count != 1)
        ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
                errmsg("records false needs exactly one column of type json or jsonb to load"),
                count > 1 ? errhint("Name it in a column list.") : 0);
    return {std::ranges::find_if(fields, takes_json), 1};
}

} // namespace

bool is_json_type(Oid type) {
    const Oid base = getBaseType(type);
    return base == JSONOID || base == JSONBOID;
}

void map_json_fields(Input& /*input*/, Relation target, InputPlan& plan) {
    Array<FieldPlan> fields;
    fields.append(plan.whole_documents ? field_for_documents(target, plan) : plan.fields);
    fields.append(operand_fields(plan.assignments));
    plan.give_all_files(fields.span(), plan.file_fields.size());
}

} // namespace parallel_copy
