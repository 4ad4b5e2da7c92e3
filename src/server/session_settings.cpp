#include "server/session_settings.hpp"

extern "C" {
#include "libpq/libpq-be.h"
#include "utils/guc.h"
#include "utils/guc_tables.h"
#include "utils/pg_locale.h"
}

namespace parallel_copy {
namespace {

std::span<config_generic*> all_settings() {
#if PG_VERSION_NUM >= 160000
    int count = 0;
    config_generic** settings = get_guc_variables(&count);
    return {settings, static_cast<std::size_t>(count)};
#else
    return {get_guc_variables(), static_cast<std::size_t>(GetNumConfigOptions())};
#endif
}

} // namespace

bool was_set_in_session(std::string_view name) {
    std::span<config_generic*> settings = all_settings();
    return std::any_of(settings.begin(), settings.end(), [&](const config_generic* setting) {
        return setting->name == name && setting->source == PGC_S_SESSION;
    });
}

bool setting_is_on(const char* name) {
    const char* value = GetConfigOption(name, true, false);
    return value != nullptr && std::strcmp(value, "on") == 0;
}

const char* const& string_setting(std::string_view name) {
    std::span<config_generic*> settings = all_settings();
    const config_generic* setting = *std::ranges::find(settings, name, &config_generic::name);
    Assert(setting->vartype == PGC_STRING);
    const char* const* variable = reinterpret_cast<const config_string*>(setting)->variable;
    return *variable;
}

// Drivers ask for the ISO style of output when they connect, which says nothing of the order.
bool chooses_date_order() {
    std::span<config_generic*> settings = all_settings();
    const GucSource source =
        (*std::ranges::find(settings, std::string_view("DateStyle"), &config_generic::name))->source;
    if (source != PGC_S_CLIENT || MyProcPort == nullptr)
        return source > PGC_S_CLIENT;
    List* options = MyProcPort->guc_options;
    for (int i = 0; i + 1 < list_length(options); i += 2) {
        if (pg_strcasecmp(static_cast<char*>(list_nth(options, i)), "DateStyle") == 0)
            return pg_strcasecmp(static_cast<char*>(list_nth(options, i + 1)), "ISO") != 0;
    }
    return true;
}

char money_point() {
    const char* point = PGLC_localeconv()->mon_decimal_point;
    return std::strlen(point) == 1 ? point[0] : '.';
}

std::span<const char> list_empty_placeholders() {
    Array<char> names;
    for (const config_generic* setting : all_settings()) {
        if ((setting->flags & GUC_CUSTOM_PLACEHOLDER) != 0 && setting->source == PGC_S_DEFAULT)
            names.append({setting->name, std::strlen(setting->name) + 1});
    }
    names.push('\0');
    return names.span();
}

// Asking whether a setting could be reset creates it, and changes nothing.
void create_placeholders(const char* names) {
    for (const char* name = names; *name != '\0'; name += std::strlen(name) + 1)
        set_config_option(name, nullptr, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, false, DEBUG1, false);
}

} // namespace parallel_copy
