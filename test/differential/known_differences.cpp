#include "known_differences.hpp"

namespace differential {
namespace {

// Bad framing, bad encoding, or a client that gave up.
bool is_reading_error(const Message& error) {
    return error.sqlstate == "22P04" || error.sqlstate == "22021" || error.sqlstate == "22P05" ||
           error.sqlstate == "57014";
}

// After ON_ERROR skips a row, stock goes on naming that row's column and value until it reads another.
// That shows in an error that no column has caused.
bool names_stale_column(const Message& stock, const Message& ours) {
    const std::size_t line_end = stock.context.find(", column ");
    return (is_reading_error(stock) || is_index_error(stock)) && line_end != std::string::npos &&
           ours.context.substr(0, ours.context.find_first_of(":\n")) == stock.context.substr(0, line_end);
}

long line_of_notice(const Case& test_case, const Message& notice) {
    const std::string_view skipping = "skipping row due to data type incompatibility at line ";
    return notice.text.starts_with(skipping) ? std::stol(notice.text.substr(skipping.size()))
                                             : line_of(test_case, notice);
}

// Keys are checked late, when the notices of rows beyond a bad one may have been sent.
void drop_later_notices(const Case& test_case, std::size_t expected, Outcome& ours) {
    const long line = line_of(test_case, ours.error);
    while (line > 0 && ours.notices.size() > expected &&
           line_of_notice(test_case, ours.notices.back()) > line)
        ours.notices.pop_back();
}

} // namespace

long line_of(const Case& test_case, const std::optional<Message>& message) {
    const std::string label = fill("COPY {}, line ", {test_case.table});
    const std::size_t at = message ? message->context.find(label) : std::string::npos;
    return message && at != std::string::npos ? std::stol(message->context.substr(at + label.size())) : 0;
}

bool is_index_error(const Message& error) {
    return error.sqlstate == "23505" || error.sqlstate == "23P01" ||
           (error.sqlstate == "54000" && error.text.starts_with("index row"));
}

bool agree(const Case& test_case, const Outcome& stock, Outcome ours) {
    if (stock.error && ours.error) {
        if (test_case.skips_bad_values && names_stale_column(*stock.error, *ours.error))
            ours.error->context = stock.error->context;
        if (is_index_error(*ours.error))
            drop_later_notices(test_case, stock.notices.size(), ours);
    }
    return ours == stock;
}

} // namespace differential
