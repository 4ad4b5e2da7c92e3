// Chooses what surrounds the statement: existing rows, the transaction, settings and the source.
#include "formats.hpp"
#include "rows.hpp"

#include <algorithm>

namespace differential {
namespace {

void add_step(Draft& draft, std::string sql) {
    draft.result.setup.push_back({std::move(sql)});
}

void add_rows(Draft& draft, std::size_t first, std::size_t count) {
    const Syntax plain_text;
    std::string input;
    for (const std::string& line :
         write_lines(draft.random, plain_text, good_rows(draft, plain_text, first, count)))
        input += line + "\n";
    draft.result.setup.push_back(
        {fill("COPY {}{} FROM STDIN", {draft.result.table, draft.result.column_list}), input});
}

void add_existing_rows(Draft& draft) {
    Random& random = draft.random;
    draft.result.has_existing_rows = true;
    const std::size_t most = draft.row_count > 100 ? 1500 : 40;
    // Deleted rows share their keys with the input, which must not count as a conflict.
    const bool has_deleted_rows = random.percent(50);
    if (has_deleted_rows) {
        add_rows(draft, 0, 1 + random.below(std::min<std::size_t>(most, 300)));
        add_step(draft, "DELETE FROM t");
    }
    if (random.percent(80))
        add_rows(draft, draft.row_count, 1 + random.below(most));
    if (has_deleted_rows && random.percent(50))
        add_step(draft, "VACUUM t");
    // Otherwise the session keeps its cached sequence values.
    if (random.percent(50))
        add_step(draft, "DISCARD SEQUENCES");
}

void add_begin(Draft& draft) {
    add_step(draft,
             fill("BEGIN ISOLATION LEVEL {}", {draft.random.pick({"READ COMMITTED", "READ COMMITTED",
                                                                  "REPEATABLE READ", "SERIALIZABLE"})}));
    if (draft.random.percent(8))
        draft.result.transaction_end = "ROLLBACK";
}

void add_savepoint(Draft& draft) {
    add_step(draft, "SAVEPOINT before_copy");
    draft.result.after_failure = "ROLLBACK TO before_copy";
}

void choose_transaction(Draft& draft) {
    Random& random = draft.random;
    // FREEZE needs storage that is new in the same subtransaction.
    const bool new_storage = random.percent(draft.freeze ? 96 : 15);
    const bool created_here = new_storage && random.percent(50);
    const bool explicit_transaction = new_storage || random.percent(30);
    const bool savepoint = explicit_transaction && random.percent(35);
    const bool savepoint_first = savepoint && (draft.freeze || random.percent(40));
    const auto open_transaction = [&] {
        add_begin(draft);
        if (savepoint_first)
            add_savepoint(draft);
    };

    if (created_here)
        open_transaction();
    add_step(draft, join(draft.definitions, ";\n"));
    if (!created_here && random.percent(25))
        add_existing_rows(draft);
    if (!draft.triggers.empty())
        add_step(draft, join(draft.triggers, ";\n"));
    draft.result.last_definition_step = draft.result.setup.size() - 1;
    if (explicit_transaction && !created_here)
        open_transaction();
    if (new_storage && !created_here)
        add_step(draft, "TRUNCATE t");
    if (savepoint && !savepoint_first)
        add_savepoint(draft);
    if (explicit_transaction && random.percent(15))
        add_step(draft, random.pick({"SET CONSTRAINTS ALL DEFERRED", "SET CONSTRAINTS ALL IMMEDIATE"}));
    if (explicit_transaction && draft.wants_failure && random.one_in(80))
        add_step(draft, "SET TRANSACTION READ ONLY");
}

void choose_settings(Draft& draft) {
    Random& random = draft.random;
    Strings& settings = draft.result.stock.settings;
    if (random.percent(65))
        settings.push_back(fill("SET TimeZone = '{}'",
                                {random.pick({"America/New_York", "America/New_York", "Europe/Berlin",
                                              "Europe/Dublin", "Australia/Lord_Howe", "America/Sao_Paulo",
                                              "Asia/Kolkata", "Pacific/Apia", "Etc/GMT+5", "XYZ-3:30"})}));
    if (random.percent(25))
        settings.push_back(fill("SET DateStyle = '{}'", {random.pick({"ISO, DMY", "ISO, YMD", "SQL, DMY",
                                                                      "German", "Postgres, MDY"})}));
    if (random.percent(20))
        settings.emplace_back("SET maintenance_work_mem = '1MB'");
    if (draft.server.has_lz4 && random.percent(10))
        settings.emplace_back("SET default_toast_compression = lz4");
    if (random.percent(3))
        settings.emplace_back("SET session_replication_role = replica");
}

void choose_source(Draft& draft) {
    Random& random = draft.random;
    Case& result = draft.result;
    result.source = random.pick({Source::file, Source::file, Source::file, Source::program, Source::client,
                                 Source::client, Source::client});
    if (result.source != Source::client) {
        if (random.percent(12))
            result.do_block = draft.freeze || random.percent(50) ? Block::plain : Block::with_handler;
        return;
    }
    Delivery& delivery = result.stock.delivery;
    delivery.longest_message =
        random.pick<std::size_t>({1, 3, 20, 200, 8192, 1000000}) + (result.stock.input.size() / 20000);
    delivery.size_seed = random.next();
    delivery.ends_in_failure = draft.wants_failure && random.percent(10);
}

} // namespace

void choose_session(Draft& draft) {
    choose_transaction(draft);
    choose_settings(draft);
    choose_source(draft);
}

} // namespace differential
