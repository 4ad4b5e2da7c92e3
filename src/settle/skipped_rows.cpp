#include "settle/skipped_rows.hpp"

#include "server/errors.hpp"

extern "C" {
#include "access/xact.h"
#include "commands/progress.h"
}

namespace parallel_copy {

const char* SkippedRows::column_name(const SkippedRow& row) const {
    return NameStr(TupleDescAttr(columns_, row.attribute - 1)->attname);
}

bool SkippedRows::add(const SkippedRow& row, std::string_view value) {
    count_++;
#if PG_VERSION_NUM >= 170000
    pgstat_progress_update_param(PROGRESS_COPY_TUPLES_SKIPPED, static_cast<int64>(count_));
#endif
    if (options_.report_each_skip)
        report_row(row, value);
    if (options_.reject_limit <= 0 || count_ <= static_cast<uint64>(options_.reject_limit))
        return true;

    position_.move_to(row.line);
    position_.column = column_name(row);
    if (!row.is_null)
        position_.value = {MemoryContextStrdup(context_, pnstrdup(value.data(), value.size())), value.size()};
    return false;
}

void SkippedRows::report_row(const SkippedRow& row, std::string_view value) {
    // A leader that loads is showing the row's own position.
    ErrorContextCallback* shown = error_context_stack;
    if (!IsInParallelMode())
        error_context_stack = shown->previous;
    position_.show();
    if (row.is_null)
        ereport(NOTICE, errmsg("skipping row due to data type incompatibility at line " COUNT_FORMAT
                               " for column \"%s\": null input",
                               Count{line_in_file(row.line)}, column_name(row)));
    else
        ereport(NOTICE, errmsg("skipping row due to data type incompatibility at line " COUNT_FORMAT
                               " for column \"%s\": \"%s\"",
                               Count{line_in_file(row.line)}, column_name(row), shorten_for_display(value)));
    error_context_stack = shown;
}

void SkippedRows::raise_beyond_limit() {
    position_.show();
    ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
            errmsg("skipped more than REJECT_LIMIT (%" PRId64 ") rows due to data type incompatibility",
                   static_cast<int64_t>(options_.reject_limit)));
    pg_unreachable();
}

void SkippedRows::report_count() const {
    if (count_ > 0 && options_.report_skip_count)
        ereport(NOTICE, errmsg_plural(COUNT_FORMAT " row was skipped due to data type incompatibility",
                                      COUNT_FORMAT " rows were skipped due to data type incompatibility",
                                      count_, Count{count_}));
}

} // namespace parallel_copy
