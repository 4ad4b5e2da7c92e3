#include "model/function_scope.hpp"

extern "C" {
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/guc.h"
}

namespace parallel_copy {
namespace {

bool has_temporary_schema() {
    Oid schema = InvalidOid;
    Oid toast_schema = InvalidOid;
    GetTempNamespaceState(&schema, &toast_schema);
    return OidIsValid(schema);
}

} // namespace

FunctionScope::FunctionScope(const FunctionTraits& function)
    : definer_(function->prosecdef ? function->proowner : InvalidOid) {
    if (std::optional<Datum> settings = function.attribute(Anum_pg_proc_proconfig))
        settings_ = DatumGetArrayTypeP(*settings);
}

bool FunctionScope::is_harmless() const {
    constexpr std::array harmless{"search_path=", "TimeZone=", "DateStyle=", "IntervalStyle="};
    Datum* clauses = nullptr;
    int count = 0;
    if (settings_ != nullptr)
        deconstruct_array(settings_, TEXTOID, -1, false, TYPALIGN_INT, &clauses, nullptr, &count);
    bool has_own_path = false;
    for (Datum clause : std::span(clauses, count)) {
        std::string_view setting = TextDatumGetCString(clause);
        if (std::ranges::none_of(harmless, [&](const char* name) { return setting.starts_with(name); }))
            return false;
        has_own_path |= setting.starts_with("search_path=");
    }
    // A proof reads, and partly evaluates, code that no row may reach. That must not run the caller's objects
    // as the definer. Temporary types come first in any path that does not place them.
    return !OidIsValid(definer_) || has_privs_of_role(GetUserId(), definer_) ||
           (has_own_path && !has_temporary_schema());
}

void FunctionScope::run_within(Action work) const {
    Oid user = InvalidOid;
    int security_context = 0;
    GetUserIdAndSecContext(&user, &security_context);
    if (OidIsValid(definer_))
        SetUserIdAndSecContext(definer_, security_context | SECURITY_LOCAL_USERID_CHANGE);

    if (settings_ == nullptr) {
        work();
    } else {
        int nest_level = NewGUCNestLevel();
        ProcessGUCArray(settings_, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE);
        work();
        AtEOXact_GUC(true, nest_level);
    }
    SetUserIdAndSecContext(user, security_context);
}

} // namespace parallel_copy
