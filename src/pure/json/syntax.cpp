#include "pure/json/syntax.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy::json {
namespace {

class Checker {
public:
    Checker(std::string_view text, std::size_t levels)
        : start_(text.data()), next_(start_), end_(start_ + text.size()), levels_(levels) {}

    Checked run() {
        while (open_or_pass_value() && close_or_pass_comma()) {
        }
        return {problem_, static_cast<std::size_t>(next_ - start_)};
    }

private:
    // These return false when the check is over.

    bool fail(Problem problem) {
        problem_ = next_ == end_ ? Problem::ends_early : problem;
        return false;
    }

    // Goes down through any opening brackets, to the end of a scalar or of an empty container.
    bool open_or_pass_value() {
        for (;;) {
            if (depth_ > 0 && closers_[depth_ - 1] == '}' && !pass_key())
                return false;
            const char first = peek();
            if (first != '{' && first != '[')
                return pass_scalar();
            if (depth_ == levels_)
                return fail(Problem::too_deep);
            ++next_;
            const char closer = first == '{' ? '}' : ']';
            if (take(closer))
                return true;
            closers_[depth_++] = closer;
        }
    }

    bool close_or_pass_comma() {
        for (; depth_ > 0; depth_--) {
            if (take(','))
                return true;
            if (const char closer = closers_[depth_ - 1]; !take(closer))
                return fail(closer == '}' ? Problem::expected_object_end : Problem::expected_array_end);
        }
        return false;
    }

    bool pass_key() {
        if (peek() != '"')
            return fail(Problem::expected_key);
        return pass_string() && (take(':') || fail(Problem::expected_colon));
    }

    bool pass_string() {
        next_ = find_string_stop(next_ + 1, end_);
        if (next_ < end_ && *next_ == '\\')
            next_ = pass_escapes(next_, end_);
        next_ = std::min(next_, end_);
        if (next_ == end_ || *next_ != '"')
            return fail(*next_ == '\\' ? Problem::bad_escape : Problem::control_character);
        ++next_;
        return true;
    }

    bool pass_scalar() {
        if (peek() == '"')
            return pass_string();
        Value value;
        if (const char* after = next_ < end_ ? scan_scalar(next_, end_, value) : nullptr) {
            next_ = after;
            return true;
        }
        if (is_cut_short({next_, end_}))
            next_ = end_;
        return fail(Problem::expected_value);
    }

    // Whether more text could make a word or a number of it.
    static bool is_cut_short(std::string_view rest) {
        const auto begins = [&](std::string_view word) { return word.starts_with(rest); };
        return begins("true") || begins("false") || begins("null") ||
               rest.find_first_not_of("+-.0123456789Ee") == std::string_view::npos;
    }

    char peek() {
        next_ = skip_spaces(next_, end_);
        return next_ < end_ ? *next_ : '\0';
    }

    bool take(char byte) {
        const bool is_there = peek() == byte;
        next_ += is_there ? 1 : 0;
        return is_there;
    }

    const char* start_;
    const char* next_;
    const char* end_;
    std::size_t levels_;
    Problem problem_ = Problem::none;
    std::size_t depth_ = 0;
    std::array<char, max_depth> closers_;
};

} // namespace

Checked check_value(std::string_view text, std::size_t levels) {
    return Checker(text, levels).run();
}

Checked check_document(std::string_view text) {
    const Checked checked = check_value(text);
    const char* const end = text.data() + text.size();
    const char* const rest = skip_spaces(text.data() + checked.offset, end);
    if (checked.problem != Problem::none || rest == end)
        return checked;
    return {Problem::expected_nothing, static_cast<std::size_t>(rest - text.data())};
}

Value value_of(std::string_view text) {
    Value value{text, text[0] == '{' ? Kind::object : Kind::array};
    if (text[0] != '{' && text[0] != '[')
        scan_scalar(text.data(), text.data() + text.size(), value);
    return value;
}

bool Items::next() {
    if (skip_spaces(next_, end_) >= end_)
        return false;
    if (has_keys_)
        key_ = take();
    value_ = take();
    return true;
}

// Also passes the colon, comma or bracket that follows.
Value Items::take() {
    const char* const start = skip_spaces(next_, end_);
    Value value;
    if (*start == '{' || *start == '[')
        value = value_of({start, check_value({start, end_}).offset});
    else
        scan_scalar(start, end_, value);
    next_ = skip_spaces(start + value.text.size(), end_) + 1;
    return value;
}

} // namespace parallel_copy::json
