// The quoting rules of CSV, one byte at a time.
#pragma once

#include "pure/scan/syntax.hpp"

namespace parallel_copy {

struct QuoteState {
    bool in_quotes = false;
    bool after_escape = false;

    // A doubled quote needs no rule of its own: it closes the string and opens it again.
    constexpr void advance(char byte, const Dialect& dialect) {
        if (after_escape)
            after_escape = false;
        else if (byte == dialect.quote)
            in_quotes = !in_quotes;
        else
            after_escape = in_quotes && byte == dialect.escape;
    }
};

} // namespace parallel_copy
