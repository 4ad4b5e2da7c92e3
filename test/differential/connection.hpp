// A libpq connection that keeps what the server says in a form that can be compared.
#pragma once

#include "text.hpp"

#include <cstdint>
#include <optional>

struct pg_conn;
struct pg_result;

namespace differential {

// An error or a notice.
struct Message {
    std::string severity;
    std::string sqlstate;
    std::string text;
    std::string detail;
    std::string hint;
    std::string context;
    std::string names; // of the schema, table, column, data type and constraint

    bool operator==(const Message&) const = default;
};

std::string describe(const Message& message);

struct Reply {
    std::string tag;
    std::optional<Message> error;
    Strings rows; // columns joined by '|'
};

// How the input of COPY FROM STDIN goes to the server.
struct Delivery {
    std::size_t longest_message = 65536;
    std::uint64_t size_seed = 0;
    bool ends_in_failure = false;
};

class Connection {
public:
    // Connects as the PG* environment variables say.
    Connection();
    ~Connection();
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;

    // For statements that may fail. Sends `input` if the server asks for it.
    Reply attempt(const std::string& sql, std::string_view input = "", const Delivery& delivery = {});

    // For statements that must succeed: these throw on an error.
    Strings run(const std::string& sql);
    Strings run_for_binary_rows(const std::string& sql, const std::string& parameter);

    std::vector<Message> take_notices();
    [[nodiscard]] int server_major_version() const;
    [[nodiscard]] bool in_transaction() const;
    [[nodiscard]] bool is_lost() const;

private:
    Reply collect(std::string_view input, const Delivery& delivery);
    void send(std::string_view input, const Delivery& delivery);
    static void keep_notice(void* self, const pg_result* notice);

    pg_conn* connection_;
    std::vector<Message> notices_;
};

} // namespace differential
