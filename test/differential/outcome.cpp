#include "outcome.hpp"

#include <algorithm>

namespace differential {
namespace {

// Long rows are shown from a little before the byte where they part.
std::string first_difference(const std::string& subject, const Strings& expected, const Strings& actual) {
    const auto [left, right] = std::mismatch(expected.begin(), expected.end(), actual.begin(), actual.end());
    if (left == expected.end() && right == actual.end())
        return "";
    const std::string wanted = left == expected.end() ? "(nothing)" : *left;
    const std::string found = right == actual.end() ? "(nothing)" : *right;
    const std::size_t common =
        std::mismatch(wanted.begin(), wanted.end(), found.begin(), found.end()).first - wanted.begin();
    const std::size_t from = common > 300 ? common - 100 : 0;
    return fill(
        "  {}\n    item {} of {} expected and {} found, from byte {}\n    expected: {}\n    found:    {}\n",
        {subject, left - expected.begin() + 1, expected.size(), actual.size(), from,
         printable(wanted.substr(from), 600), printable(found.substr(from), 600)});
}

Strings describe_notices(const Outcome& outcome) {
    Strings notices;
    for (const Message& notice : outcome.notices)
        notices.push_back(replace_all(describe(notice), "\n    ", "; "));
    return notices;
}

} // namespace

std::string describe(const Outcome& outcome) {
    std::string text = outcome.tag;
    if (outcome.error)
        text += (outcome.failed_at_commit ? ", then at commit " : "") + describe(*outcome.error);
    return outcome.notices.empty() ? text : fill("{}\n    and {} notices", {text, outcome.notices.size()});
}

std::string describe_difference(const Outcome& expected, const Outcome& actual) {
    std::string text;
    if (expected.tag != actual.tag || expected.error != actual.error)
        text += "  the command tag or the error\n";
    text += first_difference("notices", describe_notices(expected), describe_notices(actual));
    for (std::size_t i = 0; i < std::min(expected.observations.size(), actual.observations.size()); ++i)
        if (expected.observations[i].subject == actual.observations[i].subject)
            text += first_difference(expected.observations[i].subject, expected.observations[i].rows,
                                     actual.observations[i].rows);
    return text;
}

} // namespace differential
