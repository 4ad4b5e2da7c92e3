#include "known_differences.hpp"

namespace differential {
namespace {

std::string line_label(const Case& test_case) {
    return fill("COPY {}, line ", {test_case.table});
}

// Stock names a column that is not at fault in two cases. After ON_ERROR skips a row, it goes on naming that
// row's column until it reads another. And in binary, it names the one it awaited when the client gave up.
bool may_name_innocent_column(const Case& test_case, const Message& error) {
    if (error.sqlstate == "57014")
        return test_case.skips_bad_values || test_case.binary;
    const bool is_reading_error =
        error.sqlstate == "22P04" || error.sqlstate == "22021" || error.sqlstate == "22P05";
    return test_case.skips_bad_values && (is_reading_error || is_index_error(error));
}

bool lacks_only_column(const std::string& stock_context, const std::string& context) {
    const std::size_t line_end = stock_context.find(", column ");
    return line_end != std::string::npos &&
           context.substr(0, context.find_first_of(":\n")) == stock_context.substr(0, line_end);
}

long line_of_notice(const Case& test_case, const Message& notice) {
    const std::string_view skipping = "skipping row due to data type incompatibility at line ";
    return notice.text.starts_with(skipping) ? std::stol(notice.text.substr(skipping.size()))
                                             : line_of(test_case, notice);
}

// Keys are checked late, when the notices of rows beyond a bad one may have been sent.
void drop_later_notices(const Case& test_case, std::size_t expected, Outcome& ours) {
    const long line = line_of(test_case, ours.error);
    // Lines of different files cannot be compared.
    while (line > 0 && ours.notices.size() > expected &&
           (!test_case.ours.earlier_files.empty() || line_of_notice(test_case, ours.notices.back()) > line))
        ours.notices.pop_back();
}

// The label stays, so that a message that names no line differs from one that does.
void forget_place(const Case& test_case, Message& message) {
    const std::string label = line_label(test_case);
    if (const std::size_t at = message.context.find(label); at != std::string::npos)
        message.context.resize(at + label.size());
}

// For a case whose rows have moved: cuts each context short where its line number starts.
Outcome without_places(const Case& test_case, Outcome outcome) {
    if (outcome.error)
        forget_place(test_case, *outcome.error);
    for (Message& notice : outcome.notices)
        forget_place(test_case, notice);
    return outcome;
}

} // namespace

long line_of(const Case& test_case, const std::optional<Message>& message) {
    const std::string label = line_label(test_case);
    const std::size_t at = message ? message->context.find(label) : std::string::npos;
    return message && at != std::string::npos ? std::stol(message->context.substr(at + label.size())) : 0;
}

bool is_index_error(const Message& error) {
    return error.sqlstate == "23505" || error.sqlstate == "23P01" ||
           (error.sqlstate == "54000" && error.text.starts_with("index row"));
}

bool agree(const Case& test_case, const Outcome& stock, Outcome ours) {
    std::erase_if(ours.notices, [](const Message& notice) {
        return notice.text.starts_with("fields that are not loaded") ||
               notice.text.find("is behind the values loaded") != std::string::npos;
    });
    if (stock.error && ours.error) {
        // Ours may add a hint.
        if (ours.error->hint.starts_with(stock.error->hint))
            ours.error->hint = stock.error->hint;
        if (may_name_innocent_column(test_case, *stock.error) &&
            lacks_only_column(stock.error->context, ours.error->context))
            ours.error->context = stock.error->context;
        if (is_index_error(*ours.error))
            drop_later_notices(test_case, stock.notices.size(), ours);
    }
    if (test_case.moves_rows)
        return without_places(test_case, std::move(ours)) == without_places(test_case, stock);
    return ours == stock;
}

} // namespace differential
