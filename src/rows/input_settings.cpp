#include "rows/input_settings.hpp"

#include "server/session_settings.hpp"

extern "C" {
#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "mb/pg_wchar.h"
#include "pgtime.h"
#include "utils/array.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
#include "utils/pg_locale.h"
}

namespace parallel_copy {

// A receive function depends on no more than the input function does, and on the client's encoding.
bool workers_may_call_function_of(Oid type) {
    constexpr std::array<Oid, 6> time_types = {DATEOID,      TIMEOID,        TIMETZOID,
                                               TIMESTAMPOID, TIMESTAMPTZOID, INTERVALOID};
    if (!OidIsValid(type) || type >= FirstGenbkiObjectId)
        return false;
    if (Oid element = get_element_type(type); OidIsValid(element))
        return workers_may_call_function_of(element);
    Oid function = InvalidOid;
    Oid parameter = InvalidOid;
    getTypeInputInfo(type, &function, &parameter);
    return func_volatile(function) == PROVOLATILE_IMMUTABLE || std::ranges::count(time_types, type) > 0;
}

InputSettings::InputSettings() : abbreviations_(string_setting("timezone_abbreviations")), state_(state()) {
    state_.abbreviations = pstrdup(abbreviations_);
    state_.monetary_locale = pstrdup(locale_monetary);
    std::ranges::transform(names, values_.begin(),
                           [](const char* name) { return pstrdup(GetConfigOption(name, false, false)); });
}

InputSettings::State InputSettings::state() const {
    return {DateStyle,        ::DateOrder,    IntervalStyle,   Array_nulls,
            session_timezone, abbreviations_, locale_monetary, pg_get_client_encoding()};
}

void InputSettings::apply_to(Action action) const {
    if (!have_changed()) {
        action();
        return;
    }
    int nest_level = NewGUCNestLevel();
    for (std::size_t i = 0; i < names.size(); i++)
        set_config_option(names[i], values_[i], PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
    action();
    AtEOXact_GUC(true, nest_level);
}

} // namespace parallel_copy
