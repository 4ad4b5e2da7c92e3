#include "loader.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <stdexcept>

namespace differential {
namespace {

std::string copy_text(const Case& test_case, const Load& load, const std::string& input_path) {
    std::string source = "STDIN";
    if (test_case.source == Source::file)
        source = sql_literal(load.earlier_files.empty()
                                 ? input_path
                                 : fill("{}.[{}-9]", {input_path, 9 - load.earlier_files.size()}));
    else if (test_case.source == Source::program)
        source = "PROGRAM " + sql_literal(fill("cat '{}'", {replace_all(input_path, "'", "'\\''")}));
    return fill("COPY {}{} FROM {}{}{}",
                {test_case.table, test_case.column_list, source,
                 load.options.empty() ? "" : fill(" WITH ({})", {join(load.options, ", ")}),
                 load.where.empty() ? "" : " WHERE " + load.where});
}

// Removes what differs by design: the statement, which a DO block's context quotes, and from the error
// for an oversized index entry, the heap row's place.
void normalize(Message& message, const std::string& copy) {
    message.context = replace_all(message.context, copy, "COPY ...");
    if (message.detail.starts_with("Index row references tuple ("))
        message.detail.erase(message.detail.find('('),
                             message.detail.find(')') + 2 - message.detail.find('('));
}

} // namespace

std::string statement_text(const Case& test_case, const Load& load, const std::string& input_path) {
    std::string copy = copy_text(test_case, load, input_path);
    if (test_case.do_block == Block::none)
        return copy;
    return fill(
        "DO $do$ DECLARE n int8; BEGIN {}; GET DIAGNOSTICS n = ROW_COUNT; RAISE NOTICE '% rows', n; {}END "
        "$do$",
        {copy, test_case.do_block == Block::with_handler ? "EXCEPTION WHEN OTHERS THEN RAISE; " : ""});
}

void write_file(const std::string& path, const std::string& content) {
    std::ofstream file(path, std::ios::binary | std::ios::trunc);
    file << content;
    file.close();
    // The server may run as another user.
    if (!file || chmod(path.c_str(), 0644) != 0)
        throw std::runtime_error("could not write " + path);
}

void write_files(const std::string& path, const Load& load) {
    write_file(path, load.input);
    if (load.earlier_files.empty())
        return;
    // Numbered so that the last is 9.
    std::size_t number = 9 - load.earlier_files.size();
    for (const std::string& content : load.earlier_files)
        write_file(fill("{}.{}", {path, number++}), content);
    write_file(path + ".9", load.input);
}

Loader::~Loader() {
    for (int number = 0; number <= 9; ++number)
        static_cast<void>(std::remove(fill("{}.{}", {input_path_, number}).c_str()));
    static_cast<void>(std::remove(input_path_.c_str()));
}

Outcome Loader::run(const Case& test_case, const Load& load, RowOrder order) {
    Connection& connection = server_.connection;
    if (test_case.source != Source::client)
        write_files(input_path_, load);
    set_up(test_case, order);
    const std::string old_rows = test_case.has_existing_rows ? existing_rows() : "{}";
    // Which rows fill the free space that VACUUM or earlier insertions recorded is up to the loader.
    const bool has_gaps = test_case.has_existing_rows &&
                          server_.connection.run("SELECT pg_relation_size('t', 'fsm') > 0").at(0) == "t";
    if (!load.settings.empty())
        connection.run(join(load.settings, ";"));
    connection.take_notices();

    Outcome outcome;
    Reply reply = connection.attempt(statement_text(test_case, load, input_path_), load.input, load.delivery);
    outcome.tag = reply.tag;
    outcome.error = std::move(reply.error);
    finish_transaction(test_case, outcome);
    outcome.notices = connection.take_notices();

    const std::string copy = copy_text(test_case, load, input_path_);
    if (outcome.error)
        normalize(*outcome.error, copy);
    for (Message& notice : outcome.notices)
        normalize(notice, copy);
    observe(test_case, order, old_rows, has_gaps, outcome);
    return outcome;
}

void Loader::set_up(const Case& test_case, RowOrder order) {
    Connection& connection = server_.connection;
    server_.reset();
    for (std::size_t i = 0; i < test_case.setup.size(); ++i) {
        const SetupStep& step = test_case.setup[i];
        if (step.input)
            connection.attempt(step.sql, *step.input);
        else
            connection.run(step.sql);
        if (order == RowOrder::arrival && i == test_case.last_definition_step)
            connection.run(
                fill("CREATE TABLE arrivals (place tid PRIMARY KEY);"
                     "CREATE TRIGGER arrival AFTER INSERT ON {} FOR EACH ROW EXECUTE FUNCTION note_arrival();"
                     "ALTER TABLE {} ENABLE ALWAYS TRIGGER arrival",
                     {test_case.table, test_case.table}));
    }
}

std::string Loader::existing_rows() {
    return server_.connection.run("SELECT ARRAY(SELECT ctid FROM t)").at(0);
}

void Loader::finish_transaction(const Case& test_case, Outcome& outcome) {
    Connection& connection = server_.connection;
    if (!connection.in_transaction())
        return;
    if (!outcome.error)
        outcome.observations.push_back(
            {"rows that the transaction sees", connection.run("SELECT count(*) FROM t")});
    else if (!test_case.after_failure.empty())
        connection.run(test_case.after_failure);

    Reply reply = connection.attempt(test_case.transaction_end);
    outcome.observations.push_back(
        {"end of the transaction", {reply.tag, reply.error ? reply.error->text : ""}});
    if (reply.error && !outcome.error) {
        outcome.error = std::move(reply.error);
        outcome.failed_at_commit = true;
    }
}

void Loader::observe(const Case& test_case, RowOrder order, const std::string& old_rows, bool has_gaps,
                     Outcome& outcome) {
    Connection& connection = server_.connection;
    connection.run(fill("SET client_encoding = {}; SET DateStyle = ISO", {server_.encoding}));
    // The table is gone if the transaction that created it rolled back.
    if (connection.run("SELECT to_regclass('t')").at(0).empty())
        return;

    // New rows may fill gaps between old ones, so each kind is ordered by itself. A join could
    // repack the values whose sizes are compared.
    std::string query = fill("SELECT {} FROM t r", {test_case.row_image});
    if (order == RowOrder::arrival)
        query += " ORDER BY (SELECT cmin::text::int8 FROM arrivals WHERE place = r.ctid) NULLS FIRST, r.ctid";
    else if (!test_case.partitioned)
        query += fill(" ORDER BY r.ctid <> ALL ('{}'::tid[]), r.ctid", {old_rows});
    Strings rows = connection.run(query);
    // In a partition, and in old free space, the order is only roughly the file's.
    if (test_case.partitioned || has_gaps)
        std::sort(rows.begin(), rows.end());
    outcome.observations.push_back({"rows", std::move(rows)});

    if (!test_case.probes.empty())
        connection.run("SET enable_seqscan = off; SET enable_indexscan = off");
    for (const std::string& probe : test_case.probes)
        outcome.observations.push_back({probe, connection.run(probe)});
    if (!outcome.error)
        for (const std::string& probe : test_case.success_probes)
            outcome.observations.push_back({probe, connection.run(probe)});
}

} // namespace differential
