#include "connection.hpp"

#include "random.hpp"

#include <libpq-fe.h>

#include <stdexcept>

namespace differential {
namespace {

Message read_message(const PGresult* result) {
    const auto field = [result](int code) -> std::string {
        const char* value = PQresultErrorField(result, code);
        return value != nullptr ? value : "";
    };
    Message message{
        .severity = field(PG_DIAG_SEVERITY_NONLOCALIZED),
        .sqlstate = field(PG_DIAG_SQLSTATE),
        .text = field(PG_DIAG_MESSAGE_PRIMARY),
        .detail = field(PG_DIAG_MESSAGE_DETAIL),
        .hint = field(PG_DIAG_MESSAGE_HINT),
        .context = field(PG_DIAG_CONTEXT),
        .names = join({field(PG_DIAG_SCHEMA_NAME), field(PG_DIAG_TABLE_NAME), field(PG_DIAG_COLUMN_NAME),
                       field(PG_DIAG_DATATYPE_NAME), field(PG_DIAG_CONSTRAINT_NAME)},
                      "/"),
    };
    // libpq's own errors, such as a lost connection, have no fields.
    if (message.text.empty())
        message.text = PQresultErrorMessage(result);
    return message;
}

void read_rows(const PGresult* result, Strings& rows) {
    for (int row = 0; row < PQntuples(result); ++row) {
        std::string& text = rows.emplace_back();
        for (int column = 0; column < PQnfields(result); ++column) {
            text.append(column == 0 ? "" : "|");
            text.append(PQgetvalue(result, row, column), PQgetlength(result, row, column));
        }
    }
}

Strings rows_or_throw(Reply reply, const std::string& sql) {
    if (reply.error)
        throw std::runtime_error(fill("{}\n  in: {}", {describe(*reply.error), printable(sql, 2000)}));
    return std::move(reply.rows);
}

} // namespace

std::string describe(const Message& message) {
    std::string text = fill("{} {}: {}", {message.severity, message.sqlstate, printable(message.text, 600)});
    const auto add = [&text](const char* label, const std::string& value) {
        if (value.find_first_not_of('/') != std::string::npos)
            text += fill("\n    {}: {}", {label, printable(value, 600)});
    };
    add("detail", message.detail);
    add("hint", message.hint);
    add("context", message.context);
    add("schema/table/column/type/constraint", message.names);
    return text;
}

Connection::Connection() : connection_(PQconnectdb("client_encoding=UTF8")) {
    if (is_lost()) {
        const std::string reason = PQerrorMessage(connection_);
        PQfinish(connection_);
        throw std::runtime_error(reason);
    }
    PQsetNoticeReceiver(connection_, keep_notice, this);
}

Connection::~Connection() {
    PQfinish(connection_);
}

Reply Connection::attempt(const std::string& sql, std::string_view input, const Delivery& delivery) {
    if (PQsendQuery(connection_, sql.c_str()) == 0)
        throw std::runtime_error(PQerrorMessage(connection_));
    return collect(input, delivery);
}

Strings Connection::run(const std::string& sql) {
    return rows_or_throw(attempt(sql), sql);
}

Strings Connection::run_for_binary_rows(const std::string& sql, const std::string& parameter) {
    const char* value = parameter.c_str();
    if (PQsendQueryParams(connection_, sql.c_str(), 1, nullptr, &value, nullptr, nullptr, 1) == 0)
        throw std::runtime_error(PQerrorMessage(connection_));
    return rows_or_throw(collect("", {}), sql);
}

Reply Connection::collect(std::string_view input, const Delivery& delivery) {
    Reply reply;
    while (PGresult* result = PQgetResult(connection_)) {
        const ExecStatusType status = PQresultStatus(result);
        if (status == PGRES_COPY_IN) {
            send(input, delivery);
        } else if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) {
            reply.tag = PQcmdStatus(result);
            read_rows(result, reply.rows);
        } else if (!reply.error) {
            reply.error = read_message(result);
        }
        PQclear(result);
        if (is_lost())
            throw std::runtime_error(
                fill("lost the connection: {}",
                     {reply.error ? describe(*reply.error) : PQerrorMessage(connection_)}));
    }
    return reply;
}

void Connection::send(std::string_view input, const Delivery& delivery) {
    Random sizes(delivery.size_seed, 0);
    while (!input.empty()) {
        const std::string_view piece = input.substr(0, 1 + sizes.below(delivery.longest_message));
        if (PQputCopyData(connection_, piece.data(), static_cast<int>(piece.size())) != 1)
            break;
        input.remove_prefix(piece.size());
    }
    PQputCopyEnd(connection_, delivery.ends_in_failure ? "the client gave up" : nullptr);
}

void Connection::keep_notice(void* self, const pg_result* notice) {
    static_cast<Connection*>(self)->notices_.push_back(read_message(notice));
}

std::vector<Message> Connection::take_notices() {
    return std::exchange(notices_, {});
}

int Connection::server_major_version() const {
    return PQserverVersion(connection_) / 10000;
}

bool Connection::in_transaction() const {
    return PQtransactionStatus(connection_) != PQTRANS_IDLE;
}

bool Connection::is_lost() const {
    return PQstatus(connection_) != CONNECTION_OK;
}

} // namespace differential
