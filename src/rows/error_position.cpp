#include "rows/error_position.hpp"

#include "server/internals.hpp"

namespace parallel_copy {

const char* shorten_for_display(std::string_view text) {
    constexpr int limit = 100;
    if (text.size() <= limit)
        return pnstrdup(text.data(), text.size());
    int available = static_cast<int>(std::min(text.size(), shown_value_bytes));
    return psprintf("%.*s...", pg_mbcliplen(text.data(), available, limit), text.data());
}

void ErrorPosition::show() {
    callback_ = {error_context_stack, describe, this};
    error_context_stack = &callback_;
}

// The formats are the server's, so that its translations apply.
void ErrorPosition::describe(void* self) {
    auto& at = *static_cast<ErrorPosition*>(self);
    std::optional<std::string_view> row = at.row;
    if (!row && at.row_finder != nullptr && at.line != 0 && is_data_error(geterrcode()))
        row = at.row_finder->find_row(at.line);
#if PG_VERSION_NUM >= 180000
#define AT_LINE "COPY %s, line %" PRIu64
    uint64 line = at.line;
#else
#define AT_LINE "COPY %s, line %llu"
    unsigned long long line = at.line;
#endif

    if (line == 0)
        errcontext("COPY %s", at.table_);
    else if (at.column != nullptr && at.binary_)
        errcontext(AT_LINE ", column %s", at.table_, line, at.column);
    else if (at.column != nullptr && at.value)
        errcontext(AT_LINE ", column %s: \"%s\"", at.table_, line, at.column, shorten_for_display(*at.value));
    else if (at.column != nullptr)
        errcontext(AT_LINE ", column %s: null input", at.table_, line, at.column);
    else if (row)
        errcontext(AT_LINE ": \"%s\"", at.table_, line, shorten_for_display(*row));
    else
        errcontext(AT_LINE, at.table_, line);
}

} // namespace parallel_copy
