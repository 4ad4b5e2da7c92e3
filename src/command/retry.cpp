// parallel_copy.retry(): loads the rows of a reject table again, in batches that are each one COPY.
#include "command/retry.hpp"

#include "command/functions.hpp"
#include "command/retry_statement.hpp"
#include "command/retry_trust.hpp"
#include "command/set_clause.hpp"
#include "format/text/column_kinds.hpp"
#include "model/assignments.hpp"
#include "server/bypass/data_errors.hpp"
#include "server/copy_options.hpp"
#include "server/queries.hpp"
#include "server/result_rows.hpp"
#include "settle/mending.hpp"

extern "C" {
#include "access/table.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "mb/pg_wchar.h"
#include "utils/guc.h"
#include "utils/snapmgr.h"
}

namespace parallel_copy {
namespace {

constexpr std::size_t batch_rows = 5000;
constexpr std::size_t batch_bytes = std::size_t{4} * 1024 * 1024;

GivenRows* retried_rows = nullptr;

bool says(const CopyStmt& statement, std::string_view option, const char* word) {
    return pg_strcasecmp(option_value(statement, option).data(), word) == 0;
}

// A position in this text means nothing in the client's.
template <class Work>
void with_inner_statement(const char* text, Work work) {
    ErrorContextCallback callback{error_context_stack,
                                  [](void* inner) {
                                      if (const int position = geterrposition(); position > 0) {
                                          errposition(0);
                                          internalerrposition(position);
                                          internalerrquery(static_cast<const char*>(inner));
                                      }
                                  },
                                  const_cast<char*>(text)};
    error_context_stack = &callback;
    work();
    error_context_stack = callback.previous;
}

// It passes all utility hooks, like any load. Returns the number of rows stored.
uint64 run_statement(const CopyStmt& statement, const char* text, GivenRows& rows) {
    auto* copy = static_cast<CopyStmt*>(copyObjectImpl(&statement));
    copy->options = options_for_retry(copy->options);

    CommandCounterIncrement();
    PushActiveSnapshot(GetTransactionSnapshot());
    retried_rows = &rows;
    volatile uint64 stored = 0;
    PG_TRY();
    stored = run_utility(reinterpret_cast<Node*>(copy), text, PROCESS_UTILITY_QUERY);
    PG_FINALLY();
    retried_rows = nullptr;
    PG_END_TRY();
    PopActiveSnapshot();
    if (rows.taken == 0)
        raise_not_retryable(statement);
    return stored;
}

// The caller's own, for rows without a description.
struct GivenStatement {
    explicit GivenStatement(const char* given) : text(given) {
        with_inner_statement(text, [&] { statement = parse_retry_statement(text); });
        if (says(*statement, "header", "by_name") || option_named(statement->options, "dialect") != nullptr ||
            says(*statement, "format", "parquet"))
            ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                    errmsg("the statement of a retry cannot take anything from a file's header or schema"),
                    errhint("List the columns in the file's order, and give the options that were chosen."));
        mandate.target = RangeVarGetRelid(statement->relation, RowExclusiveLock, false);
        target = reject_columns::name_of(mandate.target);
        const std::string_view encoding = option_value(*statement, "encoding");
        mandate.description.encoding =
            encoding.empty() ? FileEncoding{pg_get_client_encoding()} : FileEncoding::named(encoding.data());
    }

    const char* text;
    CopyStmt* statement = nullptr;
    const char* target = nullptr;
    Mandate mandate;
};

class Retry {
public:
    Retry(Oid table, const char* statement, const char* files, bool is_trusted)
        : rejects_(table, files, is_trusted),
          given_(statement != nullptr ? make<GivenStatement>(statement) : nullptr),
          selects_files_(files != nullptr), is_trusted_(is_trusted) {}

    void run(const ResultRows& result);

private:
    std::span<StoredReject> next_batch();
    void retry(std::span<StoredReject> batch);
    void retry_undescribed(std::span<StoredReject> batch);
    void retry_described(std::span<StoredReject> batch, const Mandate& mandate);
    void load(std::span<StoredReject> batch, const CopyStmt& statement, const char* text,
              const Mandate& mandate);
    void leave(std::span<StoredReject> batch, Refusal why) {
        untouched_[static_cast<std::size_t>(why)] += batch.size();
    }

    RejectRows rejects_;
    GivenStatement* given_;
    bool selects_files_;
    bool is_trusted_;
    MemoryContext memory_ = CurrentMemoryContext;
    std::optional<std::pair<int64, const char*>> undescribed_input_; // Its time and file.
    uint64 tried_ = 0;
    uint64 loaded_ = 0;
    uint64 rejected_ = 0;
    std::array<uint64, refusal_count> untouched_{};
};

void Retry::run(const ResultRows& result) {
    MemoryContext batch_memory = make_context("parallel_copy retry");
    for (bool has_rows = true; has_rows; MemoryContextReset(batch_memory)) {
        MemoryContextSwitchTo(batch_memory);
        const std::span<StoredReject> batch = next_batch();
        has_rows = !batch.empty();
        if (has_rows)
            retry(batch);
        MemoryContextSwitchTo(memory_);
    }
    MemoryContextDelete(batch_memory);
    rejects_.close();

    uint64 untouched = 0;
    for (std::size_t i = 0; i < refusal_count; i++) {
        if (untouched_[i] > 0)
            warn_of(static_cast<Refusal>(i), untouched_[i]);
        untouched += untouched_[i];
    }
    auto count = [](uint64 rows) { return Int64GetDatum(static_cast<int64>(rows)); };
    result.add(count(loaded_), count(rejected_), count(tried_ - loaded_ - rejected_), count(untouched));
}

std::span<StoredReject> Retry::next_batch() {
    Array<StoredReject> batch;
    for (std::size_t bytes = 0; batch.size() < batch_rows && bytes < batch_bytes;) {
        const std::optional<StoredReject> row = rejects_.next();
        if (!row)
            break;
        if (!batch.empty() && !row->is_from_same_input(batch[0])) {
            rejects_.put_back(*row);
            break;
        }
        batch.push(*row);
        bytes += row->raw.size() + row->text.value_or("").size() + row->load.value_or("").size();
    }
    return batch.span();
}

void Retry::retry(std::span<StoredReject> batch) {
    if (!batch[0].load) {
        retry_undescribed(batch);
        return;
    }
    const Mandate mandate = mandate_for(batch[0], rejects_.table(), is_trusted_);
    if (mandate.refusal) {
        leave(batch, *mandate.refusal);
        return;
    }
    mandate.run([&] { retry_described(batch, mandate); });
    rejects_.write_back(batch);
}

void Retry::retry_undescribed(std::span<StoredReject> batch) {
    if (given_ == nullptr || std::strcmp(batch[0].target, given_->target) != 0) {
        leave(batch, Refusal::no_description);
        return;
    }
    const char* file = batch[0].file != nullptr ? batch[0].file : "";
    if (!undescribed_input_)
        undescribed_input_.emplace(batch[0].loaded_at, MemoryContextStrdup(memory_, file));
    else if (!selects_files_ && (undescribed_input_->first != batch[0].loaded_at ||
                                 std::strcmp(undescribed_input_->second, file) != 0))
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("the rows for this statement come from several files or loads"),
                errdetail("Their fields may differ in order or format."),
                errhint("Choose those that it suits with files => 'pattern', which may be '%%'."));
    load(batch, *given_->statement, given_->text, given_->mandate);
    rejects_.write_back(batch);
}

Assignments assignments_of(const CopyStmt& statement, const Mandate& mandate) {
    const std::string_view option = option_value(statement, "set");
    Relation table = table_open(mandate.target, NoLock);
    const SetClause set(option.empty() ? nullptr : option.data(), table);
    table_close(table, NoLock);
    return with_operand_types(set.assignments(), mandate.description.operand_types);
}

void Retry::retry_described(std::span<StoredReject> batch, const Mandate& mandate) {
    const LoadDescription& description = mandate.description;
    description.apply_settings();
    const char* text = psprintf("COPY %s %s", reject_columns::name_of(mandate.target), description.statement);
    const CopyStmt* statement = nullptr;
    with_inner_statement(text, [&] { statement = parse_retry_statement(text); });
    if (says(*statement, "format", "binary") && description.encoding.encoding != pg_get_client_encoding())
        set_config_option("client_encoding", description.encoding.name(), PGC_USERSET, PGC_S_SESSION,
                          GUC_ACTION_SAVE, true, 0, false);
    load(batch, *statement, text, mandate);
}

std::string_view copy_of(std::string_view bytes) {
    char* copy = make_span<char>(bytes.size()).data();
    return {copy, bytes.copy(copy, bytes.size())};
}

std::span<GivenRow> rows_in(std::span<StoredReject> batch, const CopyStmt& statement,
                            const Mandate& mandate) {
    const LoadDescription& description = mandate.description;
    const bool is_binary = says(statement, "format", "binary");
    const Assignments assignments =
        description.parquet_fields.empty() ? Assignments{} : assignments_of(statement, mandate);
    RawDecoder decoder(says(statement, "invalid_bytes", "replace"));
    MemoryContext batch_memory = CurrentMemoryContext;
    MemoryContext row_memory = make_context("parallel_copy mending");
    Array<GivenRow> rows;
    for (StoredReject& stored : batch) {
        CHECK_FOR_INTERRUPTS();
        std::string_view text;
        MemoryContextSwitchTo(row_memory);
        const ErrorData* error = catch_data_error([&] {
            text = is_binary ? mended_bytes(stored) : mended_text(stored, decoder, description.encoding);
            if (!description.parquet_fields.empty())
                text = parquet::as_record(text, description.parquet_fields, mandate.target, assignments);
        });
        MemoryContextSwitchTo(batch_memory);
        GivenRow& row = rows.push({stored.line});
        if (error != nullptr)
            row.reject = unpack_reject(pack_reject(reject_for(*error)));
        else
            row.text = copy_of(text);
        if (stored.has_new_text && stored.text)
            stored.text = copy_of(*stored.text);
        MemoryContextReset(row_memory);
    }
    return rows.span();
}

void Retry::load(std::span<StoredReject> batch, const CopyStmt& statement, const char* text,
                 const Mandate& mandate) {
    const LoadDescription& description = mandate.description;
    const std::span<GivenRow> rows = rows_in(batch, statement, mandate);
    GivenRows given{.rows = rows,
                    .file = batch[0].file,
                    .header = description.header != nullptr ? psprintf("%s\n", description.header) : "",
                    .guesses = description.guesses,
                    .operand_types = description.operand_types};
    if (given.guesses)
        given.guesses->date_style = current_date_order();

    MemoryContext load_memory = make_context("parallel_copy retried load");
    for (; !given.rows.empty(); given.rows = given.rows.subspan(std::exchange(given.taken, 0))) {
        MemoryContextSwitchTo(load_memory);
        with_inner_statement(text, [&] { loaded_ += run_statement(statement, text, given); });
        MemoryContextSwitchTo(given.memory);
        MemoryContextReset(load_memory);
    }
    for (std::size_t i = 0; i < rows.size(); i++) {
        batch[i].error = rows[i].reject;
        rejected_ += rows[i].reject ? 1 : 0;
    }
    tried_ += rows.size();
}

} // namespace

GivenRows* take_retried_rows() {
    return std::exchange(retried_rows, nullptr);
}

void raise_not_retryable(const CopyStmt& statement) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("cannot load rejected rows into \"%s\"", statement.relation->relname),
            errdetail("It has row-level security, is read-only, or is not a table that COPY can load."));
    pg_unreachable();
}

void retry_function(FunctionCallInfo call) {
    const ResultRows result(call);
    const NullableDatum* arguments = call->args;
    auto string_in = [](NullableDatum given) {
        return given.isnull ? nullptr : TextDatumGetCString(given.value);
    };
    if (arguments[0].isnull)
        ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED), errmsg("the reject table must not be null"));
    Retry(DatumGetObjectId(arguments[0].value), string_in(arguments[1]), string_in(arguments[2]),
          !arguments[3].isnull && DatumGetBool(arguments[3].value))
        .run(result);
}

} // namespace parallel_copy
