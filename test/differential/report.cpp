#include "report.hpp"

#include "loader.hpp"

namespace differential {
namespace {

std::string save_load(const Case& test_case, const Load& load, const std::string& path) {
    write_files(path, load);
    std::string text;
    for (const std::string& setting : load.settings)
        text += setting + ";\n";
    text += statement_text(test_case, load, path) + ";\n";
    if (test_case.source == Source::client)
        text += fill(
            "-- from {}, in messages of up to {} bytes, then {}\n",
            {path, load.delivery.longest_message, load.delivery.ends_in_failure ? "CopyFail" : "CopyDone"});
    return text;
}

} // namespace

std::string save_for_reproduction(const Case& test_case, const std::string& path_prefix) {
    std::string text = "-- set-up (shared types and functions are in test/differential/server.cpp)\n";
    for (std::size_t i = 0; i < test_case.setup.size(); ++i) {
        const SetupStep& step = test_case.setup[i];
        text += step.sql + ";\n";
        if (step.input) {
            const std::string path = fill("{}.setup{}", {path_prefix, i});
            write_file(path, *step.input);
            text += fill("-- from {}\n", {path});
        }
    }
    const bool same_input = test_case.ours.input == test_case.stock.input;
    text += "-- stock\n" + save_load(test_case, test_case.stock, path_prefix + ".input");
    text +=
        "-- ours\n" + save_load(test_case, test_case.ours, path_prefix + (same_input ? ".input" : ".ours"));
    if (!test_case.after_failure.empty())
        text += fill("-- after a failure: {}\n", {test_case.after_failure});
    return text + fill("-- an open transaction ends with {}\n-- input: {}\n",
                       {test_case.transaction_end, printable(test_case.stock.input, 400)});
}

void Counts::add_stock_outcome(const Outcome& outcome) {
    if (outcome.error)
        ++failed_by_sqlstate[outcome.error->sqlstate];
    else
        ++succeeded;
}

std::string Counts::summary() const {
    std::size_t failed = 0;
    std::string by_sqlstate;
    for (const auto& [sqlstate, count] : failed_by_sqlstate) {
        failed += count;
        by_sqlstate += fill(" {}:{}", {sqlstate, count});
    }
    return fill("{} cases: {} succeeded and {} failed in stock COPY\nfailures by SQLSTATE:{}\n"
                "{} differed from stock only by keeping the order of the input\n{} mismatches\n",
                {cases, succeeded, failed, by_sqlstate, out_of_order, mismatches});
}

} // namespace differential
