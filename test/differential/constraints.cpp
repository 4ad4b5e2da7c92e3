// Defines checks, foreign keys and triggers. The trigger functions are in server.cpp.
#include "draft.hpp"

namespace differential {
namespace {

void add_foreign_key(Draft& draft) {
    Random& random = draft.random;
    const bool composite = random.percent(40);
    const bool partitioned = random.percent(25);
    draft.define(fill("CREATE TABLE referenced (a {}, b int4, PRIMARY KEY ({})){}",
                      {random.pick({"int4", "int8"}), composite ? "a, b" : "a",
                       partitioned ? " PARTITION BY RANGE (a)" : ""}));
    if (partitioned) {
        draft.define("CREATE TABLE referenced_low PARTITION OF referenced FOR VALUES FROM (0) TO (5)");
        draft.define("CREATE TABLE referenced_rest PARTITION OF referenced DEFAULT");
    }
    // With keys missing, many rows are at fault and the first must be the one reported.
    const int last_key = draft.wants_failure && random.percent(20) ? 6 : 9;
    draft.define(
        fill("INSERT INTO referenced SELECT a, b FROM generate_series(0, {}) a, generate_series(0, {}) b",
             {last_key, composite ? 2 : 0}));
    draft.define(fill("ALTER TABLE t ADD FOREIGN KEY ({}) REFERENCES referenced{}{}",
                      {composite ? "grp, sub" : "grp", random.pick({"", " MATCH FULL"}), deferral(random)}));
}

void add_trigger(Draft& draft, const char* name, const char* timing, const std::string& clauses,
                 const char* function) {
    draft.triggers.push_back(fill("CREATE TRIGGER {} {} INSERT ON {} {} EXECUTE FUNCTION {}()",
                                  {name, timing, draft.result.table, clauses, function}));
}

std::string for_each_row(Draft& draft) {
    return draft.has_keys() && draft.random.percent(35) ? "FOR EACH ROW WHEN (NEW.grp % 2 = 1)"
                                                        : "FOR EACH ROW";
}

void add_auditing_triggers(Draft& draft) {
    Random& random = draft.random;
    draft.triggers.emplace_back("CREATE TABLE audit (entry text)");
    // Every entry has a command of its own, so cmin gives the order of firing.
    draft.result.probes.emplace_back("SELECT entry FROM audit ORDER BY cmin::text::int8");
    if (random.percent(35))
        add_trigger(draft, "opening", "BEFORE", "", "audit_statement");
    if (random.percent(35))
        add_trigger(draft, "closing", "AFTER", "", "audit_statement");
    if (random.percent(60))
        add_trigger(draft, "each_row", "AFTER", for_each_row(draft), "audit_row");
    if (random.percent(25))
        add_trigger(draft, "all_rows", "AFTER", "REFERENCING NEW TABLE AS added", "audit_transition");
    if (random.percent(25))
        draft.triggers.push_back(
            fill("CREATE CONSTRAINT TRIGGER checked AFTER INSERT ON {}{} {} EXECUTE FUNCTION audit_row()",
                 {draft.result.table, deferral(random), for_each_row(draft)}));
    if (draft.has_keys() && random.percent(20))
        add_trigger(draft, "late_refusal", "AFTER", "FOR EACH ROW", "refuse_stray_row");
    if (random.percent(10)) {
        add_trigger(draft, "dormant", "AFTER", "FOR EACH ROW", "audit_row");
        draft.triggers.push_back(fill("ALTER TABLE {} {} TRIGGER dormant",
                                      {draft.result.table, random.pick({"DISABLE", "ENABLE REPLICA"})}));
    }
}

void add_before_row_triggers(Draft& draft) {
    Random& random = draft.random;
    for (const char* function : {"announce_row", "change_row", "refuse_stray_row", "skip_row"}) {
        if (!random.percent(45))
            continue;
        // With a trigger on one partition only, stock batches the rows of the others.
        const bool on_one_leaf = draft.result.partitioned && random.percent(40);
        draft.triggers.push_back(fill("CREATE TRIGGER {} BEFORE INSERT ON {} {} EXECUTE FUNCTION {}()",
                                      {function, on_one_leaf ? random.pick(draft.leaves) : draft.result.table,
                                       for_each_row(draft), function}));
    }
}

} // namespace

void define_constraints(Draft& draft) {
    Random& random = draft.random;
    if (!draft.columns.empty() && draft.wants_failure && random.percent(4))
        draft.define(
            fill("ALTER TABLE t ADD CHECK (length({}::text) % 11 <> 3)", {random.pick(draft.columns).name}));
    if (!draft.has_keys())
        return;
    if (random.percent(30))
        draft.define(fill("ALTER TABLE t ADD CHECK ({})",
                          {random.pick({"id > 0", "grp BETWEEN 0 AND 9", "sub < 3 AND grp + sub < 20",
                                        "100 / (grp - 99) < 0"})}));
    if (random.percent(22))
        add_foreign_key(draft);
    if (draft.find("up") != nullptr) {
        draft.define("CREATE UNIQUE INDEX ON t (id)");
        draft.define(fill("ALTER TABLE t ADD FOREIGN KEY (up) REFERENCES t (id){}", {deferral(random)}));
    }
}

void define_triggers(Draft& draft) {
    if (draft.random.percent(20))
        add_auditing_triggers(draft);
    if (draft.has_keys() && draft.random.percent(18))
        add_before_row_triggers(draft);
}

} // namespace differential
