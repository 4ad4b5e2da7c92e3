#include "settle/load_description.hpp"

extern "C" {
#include "catalog/namespace.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/json.h"
#include "utils/jsonb.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

// All names and words here are a stored format.
constexpr const char* format_version = "2";

struct Setting {
    const char* name;
    const char* usual; // It is not stored.
};

constexpr std::array<Setting, LoadDescription::setting_count> known_settings{
    {{"search_path", "public"},
     {"DateStyle", "ISO, MDY"},
     {"TimeZone", "UTC"},
     {"IntervalStyle", "postgres"},
     {"timezone_abbreviations", "Default"},
     {"lc_monetary", "C"},
     {"lc_numeric", "C"},
     {"array_nulls", "on"},
     {"xmloption", "content"},
     {"standard_conforming_strings", "on"},
     {"default_text_search_config", "pg_catalog.english"},
     {"lc_time", "C"},
     {"extra_float_digits", "1"},
     {"bytea_output", "hex"},
     {"transform_null_equals", "off"}}};

constexpr std::pair<const char*, const char * LoadDescription::*> required_strings[] = {
    {"statement", &LoadDescription::statement},
    {"role", &LoadDescription::role},
    {"target_owner", &LoadDescription::target_owner},
    {"rejects_owner", &LoadDescription::rejects_owner}};

constexpr std::pair<const char*, bool Guesses::*> guess_flags[] = {
    {"groups", &Guesses::groups_digits},         {"backslash_n", &Guesses::weighs_backslash_n},
    {"null_words", &Guesses::doubts_null_words}, {"may_escape", &Guesses::may_have_escapes},
    {"comma_usual", &Guesses::is_comma_usual},   {"own_datestyle", &Guesses::date_style_is_chosen}};
constexpr std::array<const char*, question_count> question_words{"escapes", "decimal_comma", "day_first"};

// "visit" gets each word and whether it holds, and returns whether it is to hold.
template <class Visitor>
void visit_words(Guesses& guesses, Visitor visit) {
    for (const auto& [word, flag] : guess_flags)
        guesses.*flag = visit(word, guesses.*flag);
    for (std::size_t i = 0; i < question_count; i++) {
        guesses.open[i] = visit(psprintf("%s?", question_words[i]), guesses.open[i]);
        for (const auto& [support, how] : {std::pair(Support::shown, "shown"),
                                           {Support::assumed, "assumed"},
                                           {Support::presumed, "presumed"}}) {
            for (const bool answer : {false, true}) {
                const Clue clue{static_cast<Question>(i), answer, support};
                if (visit(psprintf("%s%s:%s", answer ? "" : "no_", question_words[i], how),
                          guesses.findings.has(clue)))
                    guesses.findings.add(clue, {0, 1, ""});
            }
        }
    }
}

const char* words_for(Guesses guesses) {
    StringInfo words = makeStringInfo();
    visit_words(guesses, [&](const char* word, bool holds) {
        if (holds)
            appendStringInfo(words, "%s%s", words->len > 0 ? " " : "", word);
        return holds;
    });
    return words->data;
}

Guesses guesses_in(const char* words) {
    Guesses guesses;
    const char* padded = psprintf(" %s ", words);
    visit_words(guesses, [&](const char* word, bool /*holds*/) {
        return std::strstr(padded, psprintf(" %s ", word)) != nullptr;
    });
    return guesses;
}

const char* numbers_for(std::span<const Oid> types) {
    return DatumGetCString(DirectFunctionCall1(
        oidvectorout, PointerGetDatum(buildoidvector(types.data(), static_cast<int>(types.size())))));
}

std::span<const Oid> types_in(const char* numbers) {
    const auto* types = reinterpret_cast<oidvector*>(
        DatumGetPointer(DirectFunctionCall1(oidvectorin, CStringGetDatum(numbers))));
    return {types->values, static_cast<std::size_t>(types->dim1)};
}

// "$user" would be another schema for another caller.
const char* schemas_in_path() {
    StringInfo path = makeStringInfo();
    ListCell* cell = nullptr;
    foreach (cell, fetch_search_path(false)) {
        if (const char* name = get_namespace_name_or_temp(lfirst_oid(cell)))
            appendStringInfo(path, "%s%s", path->len > 0 ? ", " : "", quote_identifier(name));
    }
    return path->data;
}

[[noreturn]] void raise_unreadable() {
    ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
            errmsg("the description of a load is damaged, or is from a later version of parallel_copy"));
    pg_unreachable();
}

const char* string_of(const JsonbValue* value) {
    if (value == nullptr || value->type != jbvString)
        raise_unreadable();
    return pnstrdup(value->val.string.val, value->val.string.len);
}

std::span<const parquet::SourceField> fields_in(const JsonbValue& list) {
    if (list.type != jbvBinary || !JsonContainerIsArray(list.val.binary.data))
        raise_unreadable();
    uint32 next = 0;
    auto take = [&] { return string_of(getIthJsonbValueFromContainer(list.val.binary.data, next++)); };
    Array<parquet::SourceField> fields;
    while (next < JsonContainerSize(list.val.binary.data))
        fields.push({take(), take(), take(), take()});
    return fields.span();
}

} // namespace

void LoadDescription::capture_settings() {
    for (std::size_t i = 0; i < setting_count; i++) {
        const auto [name, usual] = known_settings[i];
        const char* value = i == 0 ? schemas_in_path() : GetConfigOption(name, false, false);
        settings[i] = std::strcmp(value, usual) != 0 ? pstrdup(value) : nullptr;
    }
}

void LoadDescription::apply_settings() const {
    for (std::size_t i = 0; i < setting_count; i++) {
        const auto [name, usual] = known_settings[i];
        const char* value = settings[i] != nullptr ? settings[i] : usual;
        if (std::strcmp(value, GetConfigOption(name, false, false)) != 0)
            set_config_option(name, value, PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
    }
}

Datum LoadDescription::to_json() const {
    StringInfo json = makeStringInfo();
    auto add = [&](const char* key, const char* value) {
        if (value == nullptr)
            return;
        appendStringInfo(json, "%c\"%s\":", json->len == 0 ? '{' : ',', key);
        escape_json(json, value);
    };
    add("version", format_version);
    for (const auto& [key, member] : required_strings)
        add(key, this->*member);
    for (std::size_t i = 0; i < setting_count; i++)
        add(known_settings[i].name, settings[i]);
    add("guesses", guesses ? words_for(*guesses) : nullptr);
    add("operand_types", operand_types.empty() ? nullptr : numbers_for(operand_types));
    add("encoding", encoding.name());
    add("header", header);

    const char* before = ",\"parquet\":[";
    for (const parquet::SourceField& field : parquet_fields) {
        for (const char* part : {field.name, field.column, field.operand, field.kind}) {
            appendStringInfoString(json, std::exchange(before, ","));
            escape_json(json, part);
        }
    }
    appendStringInfoString(json, parquet_fields.empty() ? "}" : "]}");
    return DirectFunctionCall1(jsonb_in, CStringGetDatum(json->data));
}

LoadDescription LoadDescription::from_json(Datum stored) {
    JsonbContainer* object = &DatumGetJsonbP(stored)->root;
    if (!JsonContainerIsObject(object))
        raise_unreadable();
    auto find = [&](const char* key) {
        return getKeyJsonValueFromContainer(object, key, static_cast<int>(std::strlen(key)), nullptr);
    };
    auto optional_string = [&](const char* key) {
        return find(key) != nullptr ? string_of(find(key)) : nullptr;
    };
    if (std::strcmp(string_of(find("version")), format_version) != 0)
        raise_unreadable();

    LoadDescription load;
    for (const auto& [key, member] : required_strings)
        load.*member = string_of(find(key));
    for (std::size_t i = 0; i < setting_count; i++)
        load.settings[i] = optional_string(known_settings[i].name);
    if (const char* words = optional_string("guesses"))
        load.guesses = guesses_in(words);
    if (const char* numbers = optional_string("operand_types"))
        load.operand_types = types_in(numbers);
    load.encoding = FileEncoding::named(string_of(find("encoding")));
    load.header = optional_string("header");
    if (const JsonbValue* list = find("parquet"))
        load.parquet_fields = fields_in(*list);
    return load;
}

} // namespace parallel_copy
