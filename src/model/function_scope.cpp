#include "model/function_scope.hpp"

extern "C" {
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/guc.h"
}

namespace parallel_copy {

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
    return std::all_of(clauses, clauses + count, [&](Datum clause) {
        std::string_view setting = TextDatumGetCString(clause);
        return std::ranges::any_of(harmless, [&](const char* name) { return setting.starts_with(name); });
    });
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
