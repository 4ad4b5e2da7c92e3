// Runs one load of a case from a fresh state.
#pragma once

#include "case.hpp"
#include "outcome.hpp"
#include "server.hpp"

namespace differential {

enum class RowOrder : std::uint8_t {
    physical, // by ctid
    arrival,  // as the rows were inserted, wherever they landed
};

class Loader {
public:
    Loader(Server& server, std::string input_path) : server_(server), input_path_(std::move(input_path)) {}
    ~Loader();
    Loader(const Loader&) = delete;
    Loader& operator=(const Loader&) = delete;

    // Throws if anything fails but the COPY or its commit: the set-up, amcheck, the connection.
    Outcome run(const Case& test_case, const Load& load, RowOrder order = RowOrder::physical);

private:
    void set_up(const Case& test_case, RowOrder order);
    std::string existing_rows();
    void finish_transaction(const Case& test_case, Outcome& outcome);
    void observe(const Case& test_case, RowOrder order, const std::string& old_rows, bool has_gaps,
                 Outcome& outcome);

    Server& server_;
    std::string input_path_;
};

// The COPY statement, within its DO block if it has one.
std::string statement_text(const Case& test_case, const Load& load, const std::string& input_path);

void write_file(const std::string& path, const std::string& content);

// Those that the statement reads.
void write_files(const std::string& path, const Load& load);

} // namespace differential
