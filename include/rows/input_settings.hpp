// The types that workers decode for the leader, and the settings on which those depend.
//
// The leader runs arbitrary code meanwhile, and a worker could not judge the versions of rows that this
// writes, not even in the catalogs. So workers call only the functions of built-in types that depend on
// nothing but these settings, and our decoders of types that no command can change.
#pragma once

#include "server/postgres.hpp"

#include "server/action.hpp"

namespace parallel_copy {

bool workers_may_call_function_of(Oid type);

// As they are when it is made. A trigger may change them.
class InputSettings {
public:
    InputSettings();
    bool have_changed() const { return state() != state_; }
    // Puts them back in force for the action.
    void apply_to(Action action) const;

private:
    struct State {
        int date_style;
        int date_order;
        int interval_style;
        bool array_nulls;
        const void* zone;
        std::string_view abbreviations;
        std::string_view monetary_locale;
        int client_encoding;

        bool operator==(const State&) const = default;
    };

    static constexpr std::array names{"DateStyle",      "IntervalStyle",          "array_nulls",
                                      "TimeZone",       "timezone_abbreviations", "lc_monetary",
                                      "client_encoding"};

    State state() const;

    const char* const& abbreviations_;
    State state_;
    std::array<const char*, names.size()> values_{};
};

} // namespace parallel_copy
