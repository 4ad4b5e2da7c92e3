#include "model/error_position.hpp"

#include "server/bypass/data_errors.hpp"
#include "server/errors.hpp"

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

ErrorPosition::Origin ErrorPosition::origin() const {
    const char* file = plan_->file_name_at(line);
    if (file == nullptr && !plan_->source_name.empty())
        file = plan_->source_name.data();
    return {file, line_in_file(line)};
}

void ErrorPosition::describe(void* self) {
    const auto& at = *static_cast<const ErrorPosition*>(self);
    std::optional<std::string_view> row = at.row;
    if (!row && at.row_finder != nullptr && at.line != 0 && at.plan_->traits.has_text_rows &&
        is_data_error(geterrcode()))
        row = at.row_finder->find_row(at.line);
    Count line = line_in_file(at.line);
    std::optional<std::string_view> quoted = at.column != nullptr ? at.value : row;
    bool is_binary_column = at.column != nullptr && at.plan_->traits.values == ValueForm::binary;
    const char* shown = quoted && line != 0 && !is_binary_column ? shorten_for_display(*quoted) : nullptr;

    if (at.assigned != nullptr)
        errcontext("expression for column %s", at.assigned);
    if (line == 0)
        errcontext("COPY %s", at.table_);
    else if (at.plan_->traits.has_typed_values)
        errcontext("COPY %s, row " COUNT_FORMAT "%s%s", at.table_, line,
                   at.column != nullptr ? ", column " : "", at.column != nullptr ? at.column : "");
    else if (is_binary_column)
        errcontext("COPY %s, line " COUNT_FORMAT ", column %s", at.table_, line, at.column);
    else if (at.column != nullptr && at.value)
        errcontext("COPY %s, line " COUNT_FORMAT ", column %s: \"%s\"", at.table_, line, at.column, shown);
    else if (at.column != nullptr)
        errcontext("COPY %s, line " COUNT_FORMAT ", column %s: null input", at.table_, line, at.column);
    else if (row)
        errcontext("COPY %s, line " COUNT_FORMAT ": \"%s\"", at.table_, line, shown);
    else
        errcontext("COPY %s, line " COUNT_FORMAT, at.table_, line);
    // Nothing resets the memory of this callback after a notice.
    if (shown != nullptr)
        pfree(const_cast<char*>(shown));

    if (const char* file = line != 0 && at.names_file ? at.plan_->file_name_at(at.line) : nullptr)
        errcontext("file \"%s\"", file);
}

} // namespace parallel_copy
