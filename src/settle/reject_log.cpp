#include "settle/reject_log.hpp"

#include "format/format.hpp"
#include "model/given_rows.hpp"
#include "server/printable.hpp"
#include "settle/reject_columns.hpp"

extern "C" {
#include "mb/pg_wchar.h"
}

namespace parallel_copy {
namespace {

constexpr uint64 shown_rejects = 5;
constexpr int shown_message_bytes = 300;

bool is_same_field(const parquet::SourceField& one, const parquet::SourceField& other) {
    return std::strcmp(one.name, other.name) == 0 && std::strcmp(one.column, other.column) == 0 &&
           std::strcmp(one.operand, other.operand) == 0 && std::strcmp(one.kind, other.kind) == 0;
}

} // namespace

RejectLog::RejectLog(const RejectOptions& options, const InputPlan& plan, Relation target, const char* file)
    : plan_(plan), file_(file), limit_(options.limit), share_(options.share),
      table_(options.table != nullptr ? make<RejectTable>(options.table, target) : nullptr),
      originals_(table_ != nullptr ? make<OriginalBytes>() : nullptr), retried_(options.retried),
      columns_(RelationGetDescr(target)) {
    initStringInfo(&first_few_);
}

void RejectLog::begin(FileTally& tally, std::optional<uint64> plain_size) {
    tally_ = &tally;
    // An error that comes early lists the same rejects as one at the end would.
    if (std::optional<uint64> ceiling = share_ ? share_->ceiling(plan_, plain_size) : std::nullopt)
        limit_ = std::max(*ceiling, shown_rejects - 1);
}

void RejectLog::raise_beyond_limit() const {
    ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
            share_
                ? errmsg("more than reject_limit (%s) of the rows were rejected", share_->text())
                : errmsg("more than reject_limit (" UINT64_FORMAT ") rows were rejected", limit_.value_or(0)),
            errdetail("The first were:%s", first_few_.data));
    pg_unreachable();
}

void RejectLog::describe_load(const LoadDescription& load) {
    load_ = make<LoadDescription>(load);
    decoder_ = make<RawDecoder>(plan_.invalid_bytes == InvalidBytes::replace);
}

void RejectLog::note_findings(const Findings& findings) {
    for (LoadDescription& load : descriptions_) {
        if (load.guesses)
            load.guesses->findings = findings;
    }
}

// Files that are alike share one.
std::size_t RejectLog::description_of(std::size_t file) {
    if (std::exchange(described_file_, file) == file)
        return descriptions_.size() - 1;
    LoadDescription load = *load_;
    if (plan_.traits.has_text_rows) {
        load.encoding = originals_->encoding_of(file);
        load.header = originals_->header_of(file);
    } else if (plan_.dialect.format == FormatId::parquet) {
        MemoryContext outer = MemoryContextSwitchTo(memory_);
        load.parquet_fields = parquet::source_fields(plan_, file, columns_);
        MemoryContextSwitchTo(outer);
    }
    if (descriptions_.empty() || load.encoding != descriptions_.back().encoding ||
        load.header != descriptions_.back().header ||
        !std::ranges::equal(load.parquet_fields, descriptions_.back().parquet_fields, is_same_field))
        descriptions_.push(load);
    return descriptions_.size() - 1;
}

RejectTable::Extras RejectLog::extras_for(std::size_t file, const bytea* raw) {
    if (load_ == nullptr)
        return {};
    RejectTable::Extras extras{.description = description_of(file)};
    const std::string_view bytes(VARDATA(raw), VARSIZE(raw) - VARHDRSZ);
    if (plan_.traits.values != ValueForm::binary && bytes.size() <= reject_columns::max_text_size)
        extras.text = show_marked_bytes(decoder_->decode(bytes, descriptions_.back().encoding));
    return extras;
}

const char* RejectLog::describe(const Reject& reject) const {
    StringInfoData text;
    initStringInfo(&text);
    if (const char* file = plan_.file_name_at(reject.line))
        appendStringInfo(&text, "file \"%s\", ", file);
    appendStringInfo(&text, "%s " UINT64_FORMAT, plan_.traits.has_typed_values ? "row" : "line",
                     line_in_file(reject.line));
    if (!reject.column.empty())
        appendStringInfo(&text, ", column %.*s", static_cast<int>(reject.column.size()),
                         reject.column.data());
    int size = static_cast<int>(reject.message.size());
    int shown = pg_mbcliplen(reject.message.data(), size, shown_message_bytes);
    appendStringInfo(&text, ": %.*s%s", shown, reject.message.data(), shown < size ? "..." : "");
    return printable(text.data);
}

std::string_view RejectLog::text_of(const Reject& reject) {
    auto* make_finder = format_of(plan_).make_row_finder;
    if (make_finder == nullptr)
        return reject.row.text;
    if (row_finder_ == nullptr) {
        MemoryContext outer = MemoryContextSwitchTo(memory_);
        row_finder_ = make_finder(plan_);
        MemoryContextSwitchTo(outer);
    }
    return row_finder_->find_row(reject.line).value_or("");
}

void RejectLog::add(const Reject& reject) {
    if (retried_ != nullptr) {
        retried_->note_reject(reject);
        count_++;
        return;
    }
    bool is_shown = count_ < shown_rejects;
    if (is_shown)
        appendStringInfo(&first_few_, "\n%s", describe(reject));
    if (!has_room_for(1))
        raise_beyond_limit();
    count_++;
    tally_->add(reject.line, {.rejected = 1});

    if (table_ != nullptr) {
        const char* listed = plan_.file_name_at(reject.line);
        const bytea* raw = originals_->restore(file_of_line(reject.line), reject.row.offset, text_of(reject));
        table_->add(reject, listed != nullptr ? listed : file_, line_in_file(reject.line), raw,
                    extras_for(file_of_line(reject.line), raw));
    } else if (is_shown) {
        ereport(NOTICE, errmsg("rejected %s", describe(reject)), errhidecontext(true));
    }
}

void RejectLog::close(uint64 rows_read, uint64 rows_stored) {
    if (retried_ != nullptr)
        return;
    if (share_ && count_ > share_->of_rows(rows_read))
        raise_beyond_limit();
    if (table_ != nullptr) {
        originals_->close();
        table_->close(descriptions_.span());
    }
    ereport(NOTICE,
            errmsg_plural(UINT64_FORMAT " row loaded, " UINT64_FORMAT " rejected, " UINT64_FORMAT " skipped",
                          UINT64_FORMAT " rows loaded, " UINT64_FORMAT " rejected, " UINT64_FORMAT " skipped",
                          rows_stored, rows_stored, count_, rows_read - rows_stored - count_),
            table_ == nullptr && count_ > shown_rejects
                ? errhint("To keep every rejected row, give reject_table.")
                : 0);
}

} // namespace parallel_copy
