#include "model/assignments.hpp"

namespace parallel_copy {

TupleDesc reading_columns(const InputPlan& plan, Relation table) {
    const Assignments& assignments = plan.assignments;
    TupleDesc own = RelationGetDescr(table);
    if (assignments.operands.empty())
        return own;

    TupleDesc columns = CreateTemplateTupleDesc(own->natts + static_cast<int>(assignments.operands.size()));
    for (int i = 0; i < own->natts; i++) {
        const auto attribute = static_cast<AttrNumber>(i + 1);
        TupleDescCopyEntry(columns, attribute, own, attribute);
        // That has left out what the column's constraints say.
        std::memcpy(TupleDescAttr(columns, i), TupleDescAttr(own, i), ATTRIBUTE_FIXED_PART_SIZE);
#if PG_VERSION_NUM >= 180000
        populate_compact_attribute(columns, i);
#endif
    }
    for (const Operand& operand : assignments.operands)
        TupleDescInitEntry(columns, assignments.attribute_of(operand), NameStr(operand.name), operand.type,
                           operand.typmod, 0);
    return columns;
}

Assignments with_operand_types(Assignments assignments, std::span<const Oid> types) {
    std::size_t number = 0;
    change_operands(assignments, [&](Operand& operand) {
        if (number < types.size() && operand.column == InvalidAttrNumber)
            operand.type = types[number];
        number++;
    });
    return assignments;
}

std::span<const FieldPlan> operand_fields(const Assignments& assignments) {
    Array<FieldPlan> fields;
    for (const Operand& operand : assignments.operands)
        fields.push({assignments.attribute_of(operand)});
    return fields.span();
}

List* planned_assignments(const Assignments& assignments) {
    return assignments.empty() ? NIL : static_cast<List*>(stringToNode(assignments.expressions.data()));
}

void raise_missing_field(const Operand& operand, const char* hint) {
    ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
            errmsg("COPY option \"set\" reads field \"%s\", which the input does not have",
                   NameStr(operand.name)),
            hint != nullptr ? errhint("%s", hint) : 0);
    pg_unreachable();
}

} // namespace parallel_copy
