// Defines the table: plain, inherited or partitioned, and how it stores its values.
#include "draft.hpp"

#include <algorithm>

namespace differential {
namespace {

std::string column_definition(const Column& column, bool with_default) {
    const bool is_serial = with_default && column.default_clause == "serial";
    std::string text =
        fill("{} {}", {column.name, is_serial ? "serial" + column.type.sql.substr(3) : column.type.sql});
    if (!column.clauses.empty())
        text += " " + column.clauses;
    if (with_default && !is_serial && !column.default_clause.empty())
        text += " " + column.default_clause;
    return column.not_null ? text + " NOT NULL" : text;
}

// Creates a table, sometimes with dropped columns among the live ones.
void create_table(Draft& draft, const std::string& head, const std::string& name,
                  const std::vector<Column>& columns, const std::string& tail) {
    Random& random = draft.random;
    Strings definitions;
    for (const Column& column : columns)
        definitions.push_back(column_definition(column, name == "t"));
    const int dropped = random.percent(20) ? random.between(1, 3) : 0;
    for (int i = 0; i < dropped; ++i) {
        const auto position = definitions.begin() + random.between(0, static_cast<int>(definitions.size()));
        definitions.insert(position, fill("gone{} {}", {i, random.pick({"int2", "int8", "text"})}));
    }
    draft.define(fill("{} {} ({}) {}", {head, name, join(definitions, ", "), tail}));
    for (int i = 0; i < dropped; ++i)
        draft.define(fill("ALTER TABLE {} DROP gone{}", {name, i}));
}

const char* create_leaf(Draft& draft) {
    // A logged table cannot refer to an unlogged one, and a partitioned root counts as logged.
    const bool must_be_logged = draft.result.partitioned && draft.find("up") != nullptr;
    return !must_be_logged && draft.random.percent(12) ? "CREATE UNLOGGED TABLE" : "CREATE TABLE";
}

// Autovacuum would make the place of stock's rows a matter of timing.
std::string storage_parameters(Random& random) {
    std::string parameters = "autovacuum_enabled = off";
    if (random.percent(15))
        parameters += fill(", fillfactor = {}", {random.pick({10, 50, 90})});
    if (random.percent(5))
        parameters += fill(", toast_tuple_target = {}", {random.pick({128, 4000})});
    return fill("WITH ({})", {parameters});
}

void define_unpartitioned(Draft& draft) {
    Random& random = draft.random;
    std::string inherits;
    if (random.percent(6)) {
        // Inherited columns come first, so only leading ones leave the order as it is.
        Strings shared;
        for (const Column& column : draft.columns) {
            if (column.role == Role::generated || column.role == Role::counter || random.percent(25))
                break;
            shared.push_back(column.name + " " + column.type.sql);
        }
        draft.define(fill("CREATE TABLE ancestor ({})", {join(shared, ", ")}));
        inherits = "INHERITS (ancestor) ";
    }
    const char* head = create_leaf(draft);
    create_table(draft, head, "t", draft.columns, inherits + storage_parameters(random));
    if (random.percent(4))
        draft.define("CREATE TABLE heir () INHERITS (t)");
    draft.leaves = {"t"};
}

struct Partitioning {
    std::string clause;
    Strings bounds;
};

Strings range_bounds(Draft& draft, const std::string& key, int count) {
    Random& random = draft.random;
    std::vector<int> edges = {0, key == "id" ? key_limit : 10};
    for (int i = 1; i < count; ++i)
        edges.push_back(key == "id" ? draft.key_of_row(random.below(draft.row_count + 1))
                                    : random.between(1, 9));
    std::sort(edges.begin(), edges.end());
    Strings bounds;
    for (std::size_t i = 1; i < edges.size(); ++i)
        if (edges[i - 1] < edges[i])
            bounds.push_back(fill("FOR VALUES FROM ({}) TO ({})", {edges[i - 1], edges[i]}));
    return bounds;
}

Strings list_bounds(int count) {
    Strings bounds;
    for (int first = 0; first < std::min(count, 10); ++first) {
        Strings values;
        for (int value = first; value < 10; value += count)
            values.push_back(std::to_string(value));
        bounds.push_back(fill("FOR VALUES IN ({})", {join(values, ", ")}));
    }
    return bounds;
}

Partitioning choose_partitioning(Draft& draft, const std::string& key, int count) {
    Random& random = draft.random;
    if (std::find(draft.partition_keys.begin(), draft.partition_keys.end(), key) ==
        draft.partition_keys.end())
        draft.partition_keys.push_back(key);
    Partitioning partitioning;
    if (random.percent(25)) {
        partitioning.clause = fill("PARTITION BY HASH ({})", {key});
        for (int i = 0; i < count; ++i)
            partitioning.bounds.push_back(fill("FOR VALUES WITH (MODULUS {}, REMAINDER {})", {count, i}));
        return partitioning;
    }
    const bool by_list = key != "id" && random.percent(65);
    partitioning.clause = fill("PARTITION BY {} ({})", {by_list ? "LIST" : "RANGE", key});
    partitioning.bounds = by_list ? list_bounds(count) : range_bounds(draft, key, count);
    if (random.percent(30))
        partitioning.bounds.back() = "DEFAULT";
    return partitioning;
}

void create_partition(Draft& draft, const std::string& parent, const std::string& name,
                      const std::string& bound, const std::string& partition_clause) {
    Random& random = draft.random;
    const bool is_leaf = partition_clause.empty();
    const char* head = is_leaf ? create_leaf(draft) : "CREATE TABLE";
    const std::string tail = is_leaf ? storage_parameters(random) : partition_clause;
    if (is_leaf)
        draft.leaves.push_back(name);
    if (name == draft.result.table || random.percent(70)) {
        draft.define(fill("{} {} PARTITION OF {} {} {}", {head, name, parent, bound, tail}));
        return;
    }
    std::vector<Column> reordered = draft.columns;
    random.shuffle(reordered);
    create_table(draft, head, name, reordered, tail);
    draft.define(fill("ALTER TABLE {} ATTACH PARTITION {} {}", {parent, name, bound}));
}

void define_partitioned(Draft& draft) {
    Random& random = draft.random;
    // A self-reference needs a unique id, which no other partition key allows.
    const auto choose_key = [&] { return draft.find("up") != nullptr ? "id" : random.pick({"id", "grp"}); };
    const char* key = choose_key();
    // Stock keeps buffers for 32 partitions at most.
    const Partitioning top = choose_partitioning(draft, key, random.one_in(50) ? 40 : random.between(1, 4));
    create_table(draft, "CREATE TABLE", "t", draft.columns, top.clause);
    for (std::size_t i = 0; i < top.bounds.size(); ++i) {
        const std::string name = fill("t_{}", {i});
        const Partitioning nested =
            random.percent(12) ? choose_partitioning(draft, choose_key(), 2) : Partitioning{};
        create_partition(draft, "t", name, top.bounds[i], nested.clause);
        for (std::size_t j = 0; j < nested.bounds.size(); ++j)
            create_partition(draft, name, fill("{}_{}", {name, j}), nested.bounds[j], "");
    }
}

// COPY names a partition that takes every row but a stray one.
void define_leaf_target(Draft& draft) {
    draft.result.table = "t_0";
    draft.partition_keys = {"grp"};
    create_table(draft, "CREATE TABLE", "t", draft.columns, "PARTITION BY RANGE (grp)");
    create_partition(draft, "t", "t_0", "FOR VALUES FROM (0) TO (10)", "");
    create_partition(draft, "t", "t_1", "DEFAULT", "");
}

void choose_storage(Draft& draft) {
    Random& random = draft.random;
    for (const Column& column : draft.columns) {
        const bool variable_length = holds_large_values(column.type) ||
                                     column.type.family == Family::numeric ||
                                     column.type.family == Family::string;
        if (!variable_length || column.is_virtual || !random.percent(column.largest_value > 0 ? 50 : 8))
            continue;
        // Rows must fit in a page: stock blames an oversized row on the line that ends its batch.
        const bool plain = !draft.has_plain_storage && column.largest_value <= 2200 &&
                           column.role != Role::generated && random.percent(40);
        draft.has_plain_storage = draft.has_plain_storage || plain;
        draft.define(fill("ALTER TABLE t ALTER {} SET STORAGE {}",
                          {column.name, plain ? "PLAIN" : random.pick({"MAIN", "EXTERNAL", "EXTENDED"})}));
    }
}

} // namespace

void define_table(Draft& draft) {
    Random& random = draft.random;
    const bool has_root = draft.has_keys() && random.percent(35);
    // Before 17, a partition has no share in its parent's identity columns.
    if (has_root && draft.sequences.empty() && draft.find("up") == nullptr && random.percent(18)) {
        define_leaf_target(draft);
    } else if (has_root) {
        draft.result.partitioned = true;
        define_partitioned(draft);
    } else {
        define_unpartitioned(draft);
    }
    choose_storage(draft);
}

} // namespace differential
