// The server under test: what it supports, and a private schema with the objects that cases share.
#pragma once

#include "connection.hpp"

namespace differential {

class Server {
public:
    explicit Server(bool needs_extension);
    ~Server();
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;

    // Undoes all that a case did: its transaction, settings, tables and sequences.
    void reset();

    // Each spelling as the type's send function gives it, or unchanged if the type rejects it.
    Strings binary_forms(const std::string& type, const Strings& spellings);

    Connection connection;
    int version;
    std::string encoding;
    bool has_lz4 = false;
    Strings kernels{"auto"};
    std::string amcheck_schema;

private:
    void find_kernels();

    std::string schema_;
    std::string base_settings_;
};

} // namespace differential
