#include "pure/base/known_options.hpp"

#include <algorithm>
#include <initializer_list>
#include <strings.h>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
    return std::any_of(words.begin(), words.end(), [&](std::string_view word) {
        return word.size() == text.size() && strncasecmp(word.data(), text.data(), word.size()) == 0;
    });
}

} // namespace

bool is_known_server_option(std::string_view name, std::string_view value) {
    if (name == "format")
        return is_one_of(value, {"text", "csv", "binary"});
    if (name == "header")
        return is_one_of(value, {"", "0", "1", "true", "false", "on", "off", "match"});
    if (name == "delimiter")
        return value.size() <= 1;
    if (name == "on_error")
        return is_one_of(value, {"stop", "ignore"});
    if (name == "log_verbosity")
        return is_one_of(value, {"silent", "default", "verbose"});
    return is_one_of(name, {"freeze", "null", "default", "quote", "escape", "force_not_null", "force_null",
                            "convert_selectively", "encoding", "reject_limit"});
}

} // namespace parallel_copy
