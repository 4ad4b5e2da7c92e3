// Defines indexes, and the unique and exclusion constraints that rest on them.
#include "draft.hpp"

namespace differential {
namespace {

// amcheck covers only btrees, so other indexes are checked by what a search through them finds.
void probe(Draft& draft, const std::string& condition) {
    draft.result.probes.push_back(fill("SELECT count(*) FROM t WHERE {}", {condition}));
}

// Large values seldom go into a btree, since most of them do not fit.
const Column* indexable_column(Draft& draft) {
    const Column& column = draft.random.pick(draft.columns);
    const bool too_large = column.largest_value > 0 && !(draft.wants_failure && draft.random.percent(20));
    return column.is_virtual || too_large ? nullptr : &column;
}

std::string btree_key(Random& random, const Column& column) {
    std::string key = column.name;
    if (column.type.family == Family::string && random.percent(30))
        key = fill(random.pick({"lower({})", "{} COLLATE \"C\"", "({}::text) text_pattern_ops"}), {key});
    else if (column.type.family == Family::integer && random.percent(20))
        key = fill("({} % 7)", {key});
    return key + random.pick({"", "", "", " DESC", " NULLS FIRST", " DESC NULLS LAST"});
}

void add_btree(Draft& draft) {
    Random& random = draft.random;
    Strings keys;
    for (int wanted = random.pick({1, 1, 1, 2, 3}); wanted > 0; --wanted)
        if (const Column* column = indexable_column(draft))
            keys.push_back(btree_key(random, *column));
    if (keys.empty())
        return;
    std::string statement = fill("CREATE INDEX ON t ({})", {join(keys, ", ")});
    if (const Column* column = indexable_column(draft); column != nullptr && random.percent(15))
        statement += fill(" INCLUDE ({})", {column->name});
    if (random.percent(12))
        statement += random.pick({" WITH (deduplicate_items = off)", " WITH (fillfactor = 30)"});
    if (const Column* column = indexable_column(draft); column != nullptr && random.percent(20))
        statement += draft.has_keys() ? " WHERE grp < 5" : fill(" WHERE {} IS NOT NULL", {column->name});
    draft.define(statement);
}

void add_unique(Draft& draft) {
    Random& random = draft.random;
    Strings keys = {draft.find("code") != nullptr && random.percent(60) ? "code" : "id"};
    // Repeated NULLs fail under NULLS NOT DISTINCT, and in a primary key any NULL does.
    const bool may_refuse_nulls = draft.find(keys[0])->null_percent == 0 || draft.wants_failure;
    if (random.percent(25))
        keys.emplace_back("sub");
    for (const std::string& key : draft.partition_keys)
        if (key != keys[0])
            keys.push_back(key);
    random.shuffle(keys);
    const char* nulls = may_refuse_nulls && random.percent(25) ? " NULLS NOT DISTINCT" : "";

    if (may_refuse_nulls && !draft.defines("PRIMARY KEY") && random.percent(30)) {
        draft.define(fill("ALTER TABLE t ADD PRIMARY KEY ({}){}", {join(keys, ", "), deferral(random)}));
    } else if (random.percent(50)) {
        draft.define(fill("ALTER TABLE t ADD UNIQUE{} ({}){}", {nulls, join(keys, ", "), deferral(random)}));
    } else {
        keys[0] += random.pick({"", " DESC", " NULLS FIRST"});
        draft.define(fill("CREATE UNIQUE INDEX ON t ({}){}{}{}",
                          {join(keys, ", "), random.pick({"", "", " INCLUDE (sub)"}), nulls,
                           random.pick({"", "", " WHERE grp <> 3"})}));
    }
}

// A row conflicts with one other at most, so the error does not depend on the index's shape.
void add_exclusion(Draft& draft) {
    Random& random = draft.random;
    const char* rule = random.pick({"btree (id WITH =)", "hash (id WITH =)",
                                    "gist (numrange(id, id, '[]') WITH &&) WHERE (id IS NOT NULL)",
                                    "spgist (numrange(id, id, '[]') WITH &&) WHERE (id IS NOT NULL)"});
    draft.define(
        fill("ALTER TABLE {} ADD EXCLUDE USING {}{}", {random.pick(draft.leaves), rule, deferral(random)}));
}

void add_index_on_keys(Draft& draft) {
    struct Kind {
        const char* definition;
        const char* search;
    };
    const Kind kind = draft.random.pick<Kind>({
        {"hash (grp)", "grp IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9)"},
        {"brin (id) WITH (pages_per_range = 1)", "id BETWEEN 3 AND 70000"},
        {"gist (point(id, grp))", "point(id, grp) <@ box '(0,0),(200000,7)'"},
        {"spgist (point(id, sub))", "point(id, sub) <@ box '(0,0),(200000,1)'"},
        {"gin ((ARRAY[sub, grp::int4]))", "ARRAY[sub, grp::int4] && '{1,7}'"},
        {"bloom ((grp::int4), (sub::int4))", "grp::int4 = 3 AND sub::int4 = 1"},
        {"gin ((ARRAY[id])) WITH (fastupdate = off)", "ARRAY[id] @> '{}'"},
    });
    draft.define(fill("CREATE INDEX ON t USING {}", {kind.definition}));
    probe(draft, kind.search);
}

void add_index_on_any_column(Draft& draft) {
    Random& random = draft.random;
    const Column& column = random.pick(draft.columns);
    const std::string& name = column.name;
    if (column.is_virtual)
        return;
    if (column.type.family == Family::jsonb || column.type.family == Family::array) {
        draft.define(fill("CREATE INDEX ON t USING gin ({}) WITH (fastupdate = {})",
                          {name, random.pick({"on", "off"})}));
        probe(draft, name + (column.type.family == Family::jsonb ? " ? 'k'" : " && '{1,2,3,4,5}'"));
    } else if (column.type.sql == "text" && column.largest_value == 0 && random.percent(60)) {
        draft.define(fill("CREATE INDEX ON t USING spgist ({})", {name}));
        probe(draft, name + " ~>=~ 'A'");
    } else if (column.type.family != Family::listed && column.largest_value == 0 && random.percent(40)) {
        draft.define(fill("CREATE INDEX ON t USING brin ({})", {name}));
        probe(draft, name + " IS NOT NULL");
    } else if (!column.type.user_defined) {
        draft.define(fill("CREATE INDEX ON t USING hash ({})", {name}));
        probe(draft, fill("{} = ANY (ARRAY(SELECT DISTINCT {} FROM t ORDER BY 1 LIMIT 100))", {name, name}));
    }
}

} // namespace

void define_indexes(Draft& draft) {
    Random& random = draft.random;
    if (draft.columns.empty() || random.percent(draft.has_keys() ? 15 : 45))
        return;
    for (int count = random.pick({0, 1, 1, 2, 3}); count > 0; --count)
        add_btree(draft);
    if (random.percent(25))
        add_index_on_any_column(draft);
    if (!draft.has_keys())
        return;
    for (int count = random.pick({0, 1, 1, 2}); count > 0; --count)
        add_unique(draft);
    if (random.percent(22))
        add_exclusion(draft);
    if (random.percent(25))
        add_index_on_keys(draft);
}

} // namespace differential
