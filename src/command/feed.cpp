#include "command/feed.hpp"

#include "server/printable.hpp"

extern "C" {
#include "utils/timestamp.h"
}

namespace parallel_copy {
namespace {

const char* describe(const FileVersion& version) {
    const char* size = version.size ? psprintf(INT64_FORMAT " bytes", *version.size) : "any size";
    if (!version.modified_at)
        return size;
    return psprintf("%s and the time %s plus %d ns", size, timestamptz_to_str(*version.modified_at),
                    version.modified_ns.value_or(0));
}

[[noreturn]] void raise_changed(const ListedFile& file, const FileVersion& recorded, const char* history) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("file \"%s\" has changed since it was loaded", printable(file.name)),
            errdetail("Load history %s has %s. The file has %s.", history, describe(recorded),
                      describe(FileVersion::of(file.size, file.modified))),
            errhint("With force true, all its rows are loaded again, and those of the earlier load stay. To "
                    "skip it, set size and modified_at to NULL in its record."));
    pg_unreachable();
}

// Links may lead a pattern to one file several times. The first counts.
std::span<bool> find_repeats(std::span<const char* const> keys) {
    const std::span<std::size_t> order = make_span<std::size_t>(keys.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(std::string_view(keys[i]), i); });
    const std::span<bool> is_repeat = make_span<bool>(keys.size());
    for (std::size_t i = 1; i < order.size(); i++)
        is_repeat[order[i]] = std::strcmp(keys[order[i]], keys[order[i - 1]]) == 0;
    return is_repeat;
}

std::span<const FileRecord> records_of(const char* key, std::span<const FileRecord> sorted) {
    const auto [first, end] = std::equal_range(
        sorted.begin(), sorted.end(), FileRecord{key},
        [](const FileRecord& a, const FileRecord& b) { return std::strcmp(a.file, b.file) < 0; });
    return {first, end};
}

} // namespace

Feed* Feed::for_statement(const CopyStmt& statement, const Request& request) {
    if (request.history_table == nullptr && !request.accepts_no_files)
        return nullptr;
    if (statement.filename == nullptr || statement.is_program)
        ereport(
            ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("COPY option \"%s\" requires a file or pattern on the server",
                   request.history_table != nullptr ? "load_history" : "if_no_files"),
            statement.is_program
                ? errdetail("The output of a program is no file.")
                : errdetail("The server sees no file behind what a client sends, as with psql's \\copy."));
    return make<Feed>(statement);
}

Input* Feed::choose_input(Oid target, int column_count, const Request& request) {
    // The files are listed after any wait for another load, which may move those that it has taken.
    if (request.history_table != nullptr)
        history_ = make<HistoryTable>(request.history_table, statement_.relation, target);
    const char* name = statement_.filename;
    const bool names_pattern = is_pattern(name);
    if (request.accepts_no_files)
        files_ = list_any_files(name);
    else
        files_ = names_pattern ? list_files(name) : std::span(make<ListedFile>(describe_file(name)), 1);
    has_chosen_ = true;

    if (files_.empty())
        ereport(NOTICE, errmsg("no file matches \"%s\"", name));
    if (history_ != nullptr)
        leave_out_recorded(request.reloads_changed_files);
    if (files_.empty())
        return nullptr;
    return make<Input>(statement_, column_count, request.opening(),
                       names_pattern ? files_ : std::span<const ListedFile>());
}

void Feed::leave_out_recorded(bool reloads_changed) {
    Array<const char*> keys;
    for (const ListedFile& file : files_) {
        CHECK_FOR_INTERRUPTS();
        keys.push(HistoryTable::key_for(real_path_of(file.name)));
    }
    const std::span<const bool> is_repeat = find_repeats(keys.span());
    const std::span<const FileRecord> recorded = history_->find(keys.span());

    Array<ListedFile> wanted;
    Array<const char*> changed;
    for (std::size_t i = 0; i < files_.size(); i++) {
        const FileVersion version = FileVersion::of(files_[i].size, files_[i].modified);
        const std::span<const FileRecord> own = records_of(keys[i], recorded);
        if (is_repeat[i] || std::ranges::any_of(own, [&](const FileRecord& record) {
                return record.version.describes(version);
            }))
            continue;
        if (!own.empty() && !reloads_changed)
            raise_changed(files_[i], own.front().version, history_->name());
        if (!own.empty())
            changed.push(keys[i]);
        wanted.push(files_[i]);
        records_.push({keys[i], version});
    }
    if (!changed.empty())
        history_->remove(changed.span());

    skipped_ = files_.size() - wanted.size();
    files_ = wanted.span();
    if (skipped_ > 0)
        ereport(NOTICE, errmsg_plural("skipped %zu file that is loaded already, and found %zu to load",
                                      "skipped %zu files that are loaded already, and found %zu to load",
                                      skipped_, skipped_, files_.size()));
}

void Feed::record(const Input& input, const FileTally& tally) const {
    if (history_ == nullptr)
        return;
    // Else the record might stand for rows that were never read.
    for (const ListedFile& file : files_) {
        CHECK_FOR_INTERRUPTS();
        if (file.has_changed())
            ereport(
                ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("file \"%s\" changed during the load", printable(file.name)),
                errhint("Have it written under a name that is not loaded, and renamed when it is complete."));
    }
    for (std::size_t number = 0; number < tally.files().size(); number++)
        records_[input.origin_of(number)].counts.add(tally.files()[number]);
    history_->add(records_.span());
}

Input* make_input(const CopyStmt& statement, Oid target, int column_count, const Request& request) {
    return request.feed != nullptr ? request.feed->choose_input(target, column_count, request)
                                   : make<Input>(statement, column_count, request.opening());
}

} // namespace parallel_copy
