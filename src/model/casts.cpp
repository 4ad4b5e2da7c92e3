#include "model/casts.hpp"

extern "C" {
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "parser/parse_coerce.h"
#include "parser/parse_collate.h"
#include "utils/lsyscache.h"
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

} // namespace parallel_copy
