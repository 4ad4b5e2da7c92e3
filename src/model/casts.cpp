#include "model/casts.hpp"

extern "C" {
#include "access/transam.h"
#include "catalog/pg_cast.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
}

namespace parallel_copy {
namespace {

// Strings go through input functions.
constexpr std::array<Oid, 15> source_types = {BOOLOID,      INT2OID,        INT4OID,     INT8OID, FLOAT4OID,
                                              FLOAT8OID,    NUMERICOID,     DATEOID,     TIMEOID, TIMETZOID,
                                              TIMESTAMPOID, TIMESTAMPTZOID, INTERVALOID, UUIDOID, BYTEAOID};

} // namespace

Node* assignment_cast(Oid source, Oid target, int32 typmod) {
    Oid function = InvalidOid;
    const CoercionPathType path = find_coercion_pathway(target, source, COERCION_ASSIGNMENT, &function);
    if (path != COERCION_PATH_FUNC && path != COERCION_PATH_RELABELTYPE)
        return nullptr;
    auto* value = makeNode(CaseTestExpr);
    value->typeId = source;
    value->typeMod = -1;
    Node* cast = coerce_to_target_type(nullptr, reinterpret_cast<Node*>(value), source, target, typmod,
                                       COERCION_ASSIGNMENT, COERCE_IMPLICIT_CAST, -1);
    assign_expr_collations(nullptr, cast);
    return cast;
}

List* possible_casts(Oid type) {
    check_stack_depth();
    int32 typmod = -1;
    const Oid base = getBaseTypeAndTypmod(type, &typmod);
    const Oid element = get_element_type(base);
    List* casts = OidIsValid(element) ? possible_casts(element) : NIL;
    for (Oid source : source_types) {
        if (Node* cast = source != base ? assignment_cast(source, base, typmod) : nullptr)
            casts = lappend(casts, cast);
    }
    return casts;
}

bool may_need_added_cast(Oid type) {
    check_stack_depth();
    const Oid base = getBaseType(type);
    const Oid element = get_element_type(base);
    auto is_added = [&](Oid source) {
        return GetSysCacheOid2(CASTSOURCETARGET, Anum_pg_cast_oid, ObjectIdGetDatum(source),
                               ObjectIdGetDatum(base)) >= FirstNormalObjectId &&
               assignment_cast(source, base, -1) != nullptr;
    };
    return std::ranges::any_of(source_types, is_added) ||
           (OidIsValid(element) && may_need_added_cast(element));
}

} // namespace parallel_copy
