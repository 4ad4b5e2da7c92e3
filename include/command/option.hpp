// One option of a statement. Each way to read its value raises an error that says what is wanted.
#pragma once

#include "command/request.hpp"

#include <charconv>

extern "C" {
#include "commands/defrem.h"
#include "mb/pg_wchar.h"
}

namespace parallel_copy {

class Option {
public:
    Option(ParseState* parse, DefElem* element) : parse_(parse), element_(element) {}

    std::string_view name() const { return element_->defname; }
    bool has_value() const { return element_->arg != nullptr; }
    bool says(const char* word) const { return pg_strcasecmp(text().data(), word) == 0; }
    bool boolean() const { return defGetBoolean(element_); }
    const Format& format() const { return format_named(text()); }

    // For an option that has only one value.
    bool word(const char* only) const {
        if (!says(only))
            refuse(psprintf("\"%s\"", only));
        return true;
    }

    // Returns whether it is the second word.
    bool choice(const char* first, const char* second) const {
        if (!says(first) && !says(second))
            refuse(psprintf("\"%s\" or \"%s\"", first, second));
        return says(second);
    }

    int64 integer(int64 most, const char* alternative = "") const {
        int64 number = -1;
        std::string_view digits = text();
        auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
        if (error != std::errc() || end != digits.end() || number < 0 || number > most)
            refuse(psprintf("%san integer between 0 and " INT64_FORMAT, alternative, most));
        return number;
    }

    const char* string(const char* wanted) const {
        if (text().empty())
            refuse(wanted);
        return text().data();
    }

    List* column_names() const {
        if (has_value() && IsA(element_->arg, List))
            return castNode(List, element_->arg);
        return lappend(NIL, makeString(pstrdup(string("a list of column names"))));
    }

    Token token(const char* wanted) const {
        if (!has_value() || IsA(element_->arg, List) || text().size() > Token::capacity ||
            text().find_first_of("\r\n") != std::string_view::npos)
            refuse(psprintf("%s of up to %zu bytes, without a line end", wanted, Token::capacity));
        return Token(text());
    }
    // Nothing if it has no percent sign.
    std::optional<RejectShare> percentage() const {
        const std::optional<RejectShare> share = RejectShare::parse(text());
        if (!share && text().find('%') != std::string_view::npos)
            refuse(psprintf("a percentage between 0%% and 100%%, with up to %d decimals",
                            RejectShare::max_decimals));
        return share;
    }
    bool is_longer_than_a_byte() const { return text().size() > 1; }

    std::span<const Marker> markers() const {
        constexpr int most_markers = 100;
        if (!has_value())
            refuse("a list of strings");
        Array<Marker> words;
        ListCell* cell = nullptr;
        foreach (cell, IsA(element_->arg, List) ? castNode(List, element_->arg)
                                                : lappend(NIL, makeString(defGetString(element_)))) {
            std::string_view word = strVal(lfirst(cell));
            if (word.size() > Marker::capacity || words.size() == most_markers)
                refuse(psprintf("up to %d strings of up to %zu bytes", most_markers, Marker::capacity));
            words.push(Marker(word));
        }
        return words.span();
    }

    std::string_view date_template() const {
        if (!DateTemplate(text()).is_valid())
            refuse("'epoch', 'epoch_ms' or a template with a year, in which other text than -./,':; is in "
                   "double quotes");
        return text();
    }

    // One character that cannot be part of a number.
    std::string_view separator(std::size_t most_bytes, const char* wanted) const {
        std::string_view value = text();
        bool is_one = value.size() <= most_bytes && pg_mbstrlen(value.data()) == 1;
        if (!is_one || value.find_first_of("0123456789+-eE\r\n") != std::string_view::npos)
            refuse(psprintf("%s that is no digit, sign or exponent", wanted));
        return value;
    }

    char one_byte_separator() const { return separator(1, "a one-byte character")[0]; }

    [[noreturn]] void refuse(const char* wanted) const {
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("COPY option \"%s\" requires %s", element_->defname, wanted),
                parser_errposition(parse_, element_->location));
        pg_unreachable();
    }

private:
    // A C string.
    std::string_view text() const {
        return !has_value() || IsA(element_->arg, List) ? "" : defGetString(element_);
    }

    ParseState* parse_;
    DefElem* element_;
};

} // namespace parallel_copy
