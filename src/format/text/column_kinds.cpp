#include "format/text/column_kinds.hpp"

extern "C" {
#include "catalog/pg_type.h"
#include "parser/parse_coerce.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

ColumnKind kind_of_composed_type(Oid type) {
    for (Oid part : {get_element_type(type), get_range_subtype(type), get_multirange_range(type)}) {
        const ColumnKind kind = OidIsValid(part) ? kind_of_type(part) : ColumnKind::other;
        if (is_dated(kind))
            return kind == ColumnKind::date ? ColumnKind::dates : ColumnKind::timestamps;
        if (holds_dates(kind))
            return kind;
    }
    return ColumnKind::other;
}

} // namespace

ColumnKind kind_of_type(Oid type) {
    switch (Oid base = getBaseType(type)) {
    case INT2OID:
    case INT4OID:
    case INT8OID:
        return ColumnKind::integer;
    case NUMERICOID:
    case FLOAT4OID:
    case FLOAT8OID:
        return ColumnKind::number;
    case MONEYOID:
        return ColumnKind::money;
    case BOOLOID:
        return ColumnKind::boolean;
    case DATEOID:
        return ColumnKind::date;
    case TIMESTAMPOID:
    case TIMESTAMPTZOID:
        return ColumnKind::timestamp;
    case UUIDOID:
        return ColumnKind::uuid;
    default:
        return TypeCategory(base) == TYPCATEGORY_STRING ? ColumnKind::text : kind_of_composed_type(base);
    }
}

Columns describe_columns(TupleDesc table, std::span<const FieldPlan> fields) {
    Array<TargetColumn> columns;
    for (const FieldPlan& field : fields) {
        if (field.attribute == InvalidAttrNumber) {
            columns.push({.name = "", .kind = ColumnKind::text});
            continue;
        }
        Form_pg_attribute column = TupleDescAttr(table, field.attribute - 1);
        columns.push({pstrdup(NameStr(column->attname)), kind_of_type(column->atttypid), column->attnotnull,
                      column->atthasdef || column->attidentity != '\0', field.attribute});
    }
    return columns.span();
}

Columns describe_operands(const Assignments& assignments) {
    Array<TargetColumn> columns;
    for (const Operand& operand : assignments.operands)
        columns.push({.name = operand.is_first ? NameStr(operand.name) : ""});
    return columns.span();
}

DateOrder current_date_order() {
    return ::DateOrder == DATEORDER_DMY   ? DateOrder::dmy
           : ::DateOrder == DATEORDER_YMD ? DateOrder::ymd
                                          : DateOrder::mdy;
}

} // namespace parallel_copy
