// Chooses the table's columns, and which of them the input holds.
#include "draft.hpp"
#include "values.hpp"

namespace differential {
namespace {

Column& add_column(Draft& draft, const std::string& name, const std::string& type, Role role) {
    Column& column = draft.columns.emplace_back();
    column.name = name;
    column.type = named_type(type, draft.server.version);
    column.role = role;
    return column;
}

void add_keys(Draft& draft) {
    Random& random = draft.random;
    const char* id_type = random.pick({"int4", "int8"});
    add_column(draft, "id", id_type, Role::distinct).not_null = random.percent(50);
    add_column(draft, "grp", random.pick({"int2", "int4"}), Role::group).not_null = random.percent(30);
    add_column(draft, "sub", "int4", Role::subgroup);
    if (random.percent(40)) {
        const char* type = random.pick(
            {"text", "text", "varchar", "uuid", "date", "timestamp", "timestamptz", "numeric", "float8"});
        add_column(draft, "code", type, Role::distinct).null_percent = random.pick({0, 0, 10});
    }
    if (random.percent(12))
        add_column(draft, "up", id_type, Role::reference).null_percent = 30;
}

std::string default_expression(Random& random, const Type& type) {
    if (type.family == Family::integer && random.percent(50))
        return "(6 * 7 + length('abc'))";
    if (type.family == Family::string && type.length == 0 && random.percent(50))
        return random.pick({"upper('abc') || 1", "repeat('long default ', 5)"});
    return sql_literal(usual_value(random, type, utf8_encoding()));
}

void add_payload(Draft& draft, int number, bool large_values) {
    Random& random = draft.random;
    Column& column = draft.columns.emplace_back();
    column.name = fill("c{}", {number});
    column.type = large_values && random.percent(40)
                      ? named_type(random.pick({"text", "text", "bytea", "jsonb"}), draft.server.version)
                      : random_type(random, draft.server.version);
    column.not_null = random.percent(12);
    if (!column.not_null && !column.type.rejects_null)
        column.null_percent = random.pick({0, 0, 10, 10, 50, 95});
    if (random.percent(20))
        column.default_clause = "DEFAULT " + default_expression(random, column.type);
    if (large_values && holds_large_values(column.type)) {
        column.largest_value = random.pick({2200, 2200, 9000, 40000});
        if (random.percent(30))
            column.clauses = draft.server.has_lz4 ? "COMPRESSION lz4" : "COMPRESSION pglz";
    }
}

std::string sequence_options(Draft& draft) {
    Random& random = draft.random;
    const int increment = random.pick({1, 1, 3, -1, -7});
    std::string options = fill("INCREMENT {} CACHE {}", {increment, random.pick({1, 1, 5, 100})});
    if (random.percent(draft.wants_failure ? 40 : 15)) {
        const int limit = increment * (2 + static_cast<int>(random.below(draft.row_count + 1)));
        options += fill(" {} {}{}", {increment > 0 ? "MAXVALUE" : "MINVALUE", limit,
                                     draft.wants_failure && random.percent(70) ? "" : " CYCLE"});
    }
    return options;
}

void add_counter(Draft& draft, const std::string& name) {
    Random& random = draft.random;
    Column& column = add_column(draft, name, random.pick({"int4", "int8"}), Role::counter);
    column.not_null = true;
    const int kind = random.between(0, 2);
    if (kind == 0) {
        column.default_clause = "serial";
    } else if (kind == 1) {
        column.default_clause = fill("GENERATED {} AS IDENTITY ({})",
                                     {random.pick({"ALWAYS", "BY DEFAULT"}), sequence_options(draft)});
    } else {
        // Two columns may share this sequence, which shows the order in which defaults run.
        draft.define("CREATE SEQUENCE IF NOT EXISTS counter " + sequence_options(draft));
        column.default_clause = "DEFAULT nextval('counter')";
    }
    draft.sequences.push_back(kind == 2 ? "counter" : fill("t_{}_seq", {name}));
}

// No expression can fail, because a virtual column would fail in the queries that read the table.
void add_generated(Draft& draft) {
    Random& random = draft.random;
    const Column source = random.pick(draft.columns);
    const char* type = "bool";
    std::string expression = source.name + " IS NULL";
    if (source.type.family == Family::integer) {
        type = "numeric";
        expression = source.name + "::numeric * 1.5";
    } else if (source.type.family == Family::string) {
        type = "text";
        expression = fill("{} || '/' || upper({})", {source.name, source.name});
    }
    Column& column = add_column(draft, "derived", type, Role::generated);
    column.is_virtual = draft.server.version >= 18 && !source.type.user_defined && random.percent(50);
    column.not_null = source.null_percent == 0 && source.not_null && random.percent(50);
    column.largest_value = source.largest_value;
    column.clauses =
        fill("GENERATED ALWAYS AS ({}) {}", {expression, column.is_virtual ? "VIRTUAL" : "STORED"});
}

int payload_count(Draft& draft) {
    Random& random = draft.random;
    if (draft.row_count < 5000 && random.percent(draft.row_count > 100 ? 1 : 4))
        return random.between(30, 92);
    return random.percent(4) ? 0 : random.between(1, random.pick({2, 5, 5, 12}));
}

bool may_omit(const Column& column) {
    return column.role == Role::payload && (!column.not_null || !column.default_clause.empty());
}

void choose_copied_columns(Draft& draft) {
    Random& random = draft.random;
    const bool has_list = random.percent(draft.sequences.empty() ? 35 : 90);
    const int omit_percent = has_list ? random.pick({0, 30, 70}) : 0;
    Strings names;
    for (const Column& column : draft.columns) {
        const bool omitted = column.role == Role::counter ? has_list && random.percent(90)
                                                          : may_omit(column) && random.percent(omit_percent);
        if (column.role != Role::generated && !omitted)
            draft.copied.push_back(column);
    }
    if (has_list && random.percent(60))
        random.shuffle(draft.copied);
    for (const Column& column : draft.copied)
        names.push_back(column.name);

    if (has_list && !names.empty()) {
        draft.result.column_list = fill(" ({})", {join(names, ", ")});
    } else if (has_list) {
        // A list cannot be empty, and no list means every column.
        for (const Column& column : draft.columns)
            if (column.role != Role::generated)
                draft.copied.push_back(column);
    }
}

} // namespace

void choose_columns(Draft& draft) {
    Random& random = draft.random;
    if (random.percent(60))
        add_keys(draft);
    const int payloads = payload_count(draft);
    const bool large_values = draft.row_count < 5000 && payloads < 30 && random.percent(15);
    for (int number = 1; number <= payloads; ++number)
        add_payload(draft, number, large_values);
    if (random.percent(18)) {
        add_counter(draft, "n1");
        if (random.percent(30))
            add_counter(draft, "n2");
    }
    if (!draft.columns.empty() && random.percent(12))
        add_generated(draft);
    random.shuffle(draft.columns);
    choose_copied_columns(draft);
}

} // namespace differential
