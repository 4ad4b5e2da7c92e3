#include "model/function_body.hpp"

#include "server/memory.hpp"

extern "C" {
#include "access/transam.h"
#include "catalog/namespace.h"
#include "catalog/pg_operator.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "parser/scanner.h"
#include "utils/catcache.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"
}

namespace parallel_copy {
namespace {

// The scanner's header promises these numbers, but no installed header has them.
constexpr int identifier_token = 258;
constexpr int operator_token = 265;

struct Token {
    bool is_word;
    std::string_view text; // A C string. Empty for a literal.

    bool is_one_of(std::initializer_list<std::string_view> texts) const {
        return std::find(texts.begin(), texts.end(), text) != texts.end();
    }
};

// Two empty tokens come before the first, and one after the last.
Array<Token> split_into_tokens(const char* source) {
    const ScanKeywordList no_keywords{};
    core_yy_extra_type state;
    core_yyscan_t scanner = scanner_init(source, &state, &no_keywords, nullptr);
    state.escape_string_warning = false;

    constexpr Token empty{false, ""};
    Array<Token> tokens;
    tokens.push(empty);
    tokens.push(empty);
    core_YYSTYPE value{};
    for (int start = 0, kind = 0; (kind = core_yylex(&value, &start, scanner)) != 0;) {
        CHECK_FOR_INTERRUPTS();
        if (kind == identifier_token || kind == operator_token)
            tokens.push({kind == identifier_token, value.str});
        else if (kind < identifier_token)
            tokens.push({false, pnstrdup(source + start, 1)});
        else
            tokens.push({false, pnstrdup(source + start, std::strspn(source + start, "<>=!:"))});
    }
    tokens.push(empty);
    scanner_finish(scanner);
    return tokens;
}

// Calls "visit" with each row that has the name, in any schema.
template <class Row, class Visitor>
void for_each_named(SysCacheIdentifier cache, std::string_view name, Visitor visit) {
    if (name.empty() || name.size() >= NAMEDATALEN)
        return;
    CatCList* list = SearchSysCacheList1(cache, CStringGetDatum(name.data()));
    for (int i = 0; i < list->n_members; i++)
        visit(*reinterpret_cast<const Row*>(GETSTRUCT(&list->members[i]->tuple)));
    ReleaseSysCacheList(list);
}

// The schema that is written before the name, if any is. It is invalid if that word names none.
std::optional<Oid> schema_before(const Token* name) {
    if (name[-1].text != ".")
        return std::nullopt;
    return name[-2].text == "pg_temp" ? LookupNamespaceNoError("pg_temp")
                                      : get_namespace_oid(name[-2].text.data(), true);
}

Oid find_relation(const Token& name, std::optional<Oid> schema) {
    return schema ? get_relname_relid(name.text.data(), *schema) : RelnameGetRelid(name.text.data());
}

bool begins_write(const Token& before, const Token& word) {
    if (word.is_one_of({"insert", "update", "delete", "merge", "share"}))
        return true;
    return before.is_one_of({"", ";", "begin", "then", "else", "loop"}) &&
           word.is_one_of({"alter", "analyze", "call", "comment", "copy", "create", "do", "drop", "explain",
                           "grant", "listen", "lock", "notify", "refresh", "reset", "revoke", "set", "show",
                           "truncate"});
}

} // namespace

FunctionBody::FunctionBody(const char* source) {
    Array<Token> tokens = split_into_tokens(source);
    for (const Token* token = tokens.begin() + 2; token + 1 < tokens.end(); token++) {
        std::optional<Oid> schema = schema_before(token);
        if (!token->is_word) {
            for_each_named<FormData_pg_operator>(OPERNAMENSP, token->text, [&](const auto& found) {
                if (found.oid >= FirstNormalObjectId && OidIsValid(found.oprcode) &&
                    func_volatile(found.oprcode) == PROVOLATILE_VOLATILE &&
                    (schema ? found.oprnamespace == *schema : OperatorIsVisible(found.oid)))
                    functions = list_append_unique_oid(functions, found.oprcode);
            });
            continue;
        }

        if (token[1].text == "(" || token->text == "current_schema")
            for_each_named<FormData_pg_proc>(PROCNAMEARGSNSP, token->text, [&](const auto& found) {
                if (found.prorettype != TRIGGEROID &&
                    (schema ? found.pronamespace == *schema : FunctionIsVisible(found.oid)))
                    functions = list_append_unique_oid(functions, found.oid);
            });
        if (Oid relation = find_relation(*token, schema))
            relations = list_append_unique_oid(relations, relation);
        if (!schema) {
            builds_queries |= token->text == "execute";
            catches_errors |= token->text == "exception" && token[1].text == "when";
            may_write |= begins_write(token[-1], *token);
        }
    }
}

} // namespace parallel_copy
