#include "source/input.hpp"

#include "model/given_rows.hpp"
#include "model/line_number.hpp"
#include "model/stages.hpp"
#include "server/printable.hpp"
#include "source/client_source.hpp"
#include "source/damage.hpp"
#include "source/memory_source.hpp"

extern "C" {
#include "commands/copyfrom_internal.h"
#include "commands/progress.h"
#include "mb/pg_wchar.h"
#include "pgstat.h"
}

namespace parallel_copy {
namespace {

// The server's callback takes no argument. A trigger may start another COPY, so this is set and restored.
Input* input_for_stock = nullptr;

constexpr std::size_t max_megabytes_of_names = 256;

[[noreturn]] void raise_changed(const ListedFile& file, const char* after) {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("file \"%s\" changed after %s", printable(file.name), after));
    pg_unreachable();
}

} // namespace

Input::Input(const CopyStmt& statement, int column_count, Opening opening,
             std::span<const ListedFile> matches)
    : statement_(statement), column_count_(column_count), opening_(opening), origins_(matches) {
    if (origins_.empty() && opening.recognises && statement.filename != nullptr && !statement.is_program &&
        is_pattern(statement.filename))
        origins_ = list_files(statement.filename);
    list_members();
}

void Input::give(GivenRows& rows) {
    constexpr std::string_view binary_header("PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0", 19);
    given_rows_ = &rows;
    opening_.recognises = false;
    opening_.given_encoding = GetDatabaseEncoding();
    if (rows.file != nullptr)
        shown_names_.push(rows.file);
    cursor_.walk.begin(
        *InputFile::open_as<MemorySource>(opening_, opening_.has_text_rows ? rows.header : binary_header),
        nullptr);
    recognise();
}

void Input::open() {
    if (cursor_.walk.file() != nullptr)
        return;
    if (!origins_.empty()) {
        open_origin(cursor_, 0);
        return;
    }
    if (statement_.filename == nullptr)
        ClientStream::invite(!opening_.has_text_rows, column_count_);
    MemoryContext outer = MemoryContextSwitchTo(memory_);
    cursor_.walk.begin(*InputFile::open(statement_.filename, statement_.is_program, opening_), nullptr);
    MemoryContextSwitchTo(outer);
    // Workers may start before a client or program has sent anything.
    if (file().source().size())
        recognise();
}

void Input::recognise() {
    open();
    file().recognise();
    if (!file().is_archive())
        return;
    // The names are needed before the rows, and those of a zip archive come last.
    if (origins_.empty())
        keep_origin(file().content());
    cursor_.walk.close();
    list_members();
    open_origin(cursor_, 0);
}

// Makes the one file fit to be opened again. Of a stream, "bytes" are kept.
void Input::keep_origin(ByteStream& bytes) {
    MemoryContext outer = MemoryContextSwitchTo(memory_);
    if (!file().source().size())
        spool_ = make<Spool>(bytes, file().source());
    origins_ = {make<ListedFile>(describe_file(spool_ != nullptr ? spool_->path() : statement_.filename)), 1};
    MemoryContextSwitchTo(outer);
}

void Input::make_rereadable() {
    open();
    if (!origins_.empty() || given_rows_ != nullptr)
        return;
    if (!file().source().size() && file().source().position() > 0)
        elog(ERROR, "the input has been read already");
    keep_origin(file().source());
    cursor_.walk.close();
    begin_walk(cursor_.walk, 0);
    recognise();
}

void Input::read_each_file(ActionOn<InputFile&> read) {
    if (origins_.empty())
        elog(ERROR, "the input cannot be read again");
    MemoryContext file_memory = make_context("parallel_copy survey");
    recognise();
    for (bool has_file = true; has_file;) {
        naming_file(number_, [&] {
            MemoryContext outer = MemoryContextSwitchTo(file_memory);
            read(file());
            MemoryContextSwitchTo(outer);
            MemoryContextReset(file_memory);
            file().finish();
        });
        has_file = next_file();
    }
    MemoryContextDelete(file_memory);
    start_over();
}

void Input::start_over() {
    if (given_rows_ != nullptr) {
        given_rows_->taken = 0;
        return;
    }
    was_surveyed_ = true;
    cursor_.walk.close();
    cursor_.earlier_bytes = number_ = 0;
    open_origin(cursor_, 0);
}

std::span<const char> Input::paths() const {
    Array<char> paths;
    for (const ListedFile& origin : origins_)
        append_string(paths, origin.name);
    if (origins_.empty() && file().source().size())
        append_string(paths, statement_.filename);
    return paths.span();
}

void Input::list_members() {
    MemoryContext outer = MemoryContextSwitchTo(memory_);
    for (std::size_t i = 0; i < origins_.size(); i++) {
        FileWalk walk;
        auto look = [&] {
            begin_walk(walk, i);
            walk.file()->recognise();
        };
        // The error of a later file must not come before a bad row in an earlier one.
        bool is_known = true;
        in_stage(Stage::read, [&] {
            if (i == 0)
                look();
            else
                is_known = try_ahead(look);
        });
        const bool is_archive = is_known && walk.file()->is_archive();
        const bool is_packed = is_known && !is_archive && i > 0 && walk.file()->is_compressed();
        append_string(packed_paths_, is_packed ? origins_[i].name : "");
        is_packed_.push(is_packed);
        are_all_plain_ &= is_known && !is_archive && !is_packed;
        if (is_archive) {
            walk.descend();
            do {
                add_listed({.name = pstrdup(walk.name())});
            } while (walk.next());
        } else {
            add_listed(origins_[i]);
            walk.close();
        }
        while (origins_of_listed_.size() < listed_.size())
            origins_of_listed_.push(i);
    }
    MemoryContextSwitchTo(outer);
}

void Input::add_listed(const ListedFile& file) {
    listed_.push(file);
    size_of_names_ += std::strlen(shown_names_.push(printable(file.name)));
    if (listed_.size() > max_files || size_of_names_ > max_megabytes_of_names * 1024 * 1024)
        ereport(
            ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED), errmsg("the input has too many files"),
            errdetail("The limits are %zu files, and %zu MB of names.", max_files, max_megabytes_of_names));
}

void Input::begin_walk(FileWalk& walk, std::size_t origin) const {
    MemoryContext outer = MemoryContextSwitchTo(memory_);
    if (spool_ != nullptr)
        walk.begin(*InputFile::open_as<FileSource>(opening_, *spool_), nullptr);
    else
        walk.begin(*InputFile::open(origins_[origin].name, false, opening_), origins_[origin].name);
    MemoryContextSwitchTo(outer);
}

void Input::open_origin(Cursor& cursor, std::size_t origin) const {
    cursor.origin = origin;
    begin_walk(cursor.walk, origin);
    if (cursor.lanes != nullptr && is_packed_[origin] && cursor.lanes->reach(origin))
        cursor.walk.file()->use_lane(*cursor.lanes, origin);
    cursor.walk.descend();
    if ((was_surveyed_ || cursor.walk.is_in_archive()) && origins_[origin].has_changed())
        raise_changed(origins_[origin], was_surveyed_ ? "it was first read" : "it was listed");
}

// Goes to the next file, which must be the one that is listed under this number.
void Input::advance(Cursor& cursor, std::size_t number) const {
    if (!cursor.walk.next() && cursor.origin + 1 < origins_.size()) {
        cursor.earlier_bytes += origins_[cursor.origin].size;
        open_origin(cursor, cursor.origin + 1);
    }
    if (cursor.walk.file() == nullptr || std::strcmp(cursor.walk.name(), listed_[number].name) != 0)
        raise_changed(origins_[cursor.origin], "it was listed");
}

void Input::look_at_each_file(ActionOn<InputFile&, std::size_t> look) {
    recognise();
    naming_file(0, [&] { look(file(), 0); });
    Cursor ahead;
    for (std::size_t number = 1; number < listed_.size(); number++) {
        naming_file(number, [&] {
            if (number == 1)
                open_origin(ahead, 0);
            advance(ahead, number);
            look(*ahead.walk.file(), number);
        });
    }
    ahead.walk.close();
    was_surveyed_ = true;
}

void Input::open_lanes(Lanes& lanes) {
    if (lanes.count() == 0)
        return;
    lanes.open(cursor_.origin + 1);
    cursor_.lanes = &lanes;
}

void Input::close_lanes() {
    if (cursor_.lanes == nullptr)
        return;
    file().leave_lane();
    std::exchange(cursor_.lanes, nullptr)->close();
}

pgsocket Input::descriptor() const {
    return file().source().size() ? PGINVALID_SOCKET : file().source().descriptor();
}

void Input::naming_file(std::size_t number, Action work) const {
    if (listed_.empty()) {
        work();
        return;
    }
    const char* shown = shown_names_[number];
    ErrorContextCallback callback{
        error_context_stack, [](void* name) { errcontext("file \"%s\"", static_cast<const char*>(name)); },
        const_cast<char*>(shown)};
    error_context_stack = &callback;
    work();
    error_context_stack = callback.previous;
}

bool Input::next_file() {
    file().finish();
    if (number_ + 1 >= listed_.size())
        return false;
    advance(cursor_, ++number_);
    return true;
}

void Input::serving_stock(Action work) {
    Input* outer = std::exchange(input_for_stock, this);
    PG_TRY();
    work();
    PG_FINALLY();
    input_for_stock = outer;
    PG_END_TRY();
}

int Input::read_for_stock(void* bytes, int least, int most) {
    Input& input = *input_for_stock;
    // Only a binary header is read before BeginCopyFrom() returns, and nothing beyond it must be taken.
    input.recognise();
    ByteStream& content = input.file().content();
    std::size_t count = content.read_waiting(static_cast<char*>(bytes), input.reading_header_ ? least : most);
    if (count == 0 && content.was_abandoned())
        input.file().source().raise_client_complaint();
    return static_cast<int>(count);
}

CopyFromState Input::begin_copy(ParseState* parse, Relation target, Node* where, List* options) {
    CopyFromState copy = nullptr;
    auto begin = [&] {
        copy =
            BeginCopyFrom(parse, target, where, nullptr, false, read_for_stock, statement_.attlist, options);
    };
    serving_stock([&] { opening_.has_text_rows ? begin() : naming_file(0, begin); });
    open();
    reading_header_ = false;

    pgstat_progress_update_param(PROGRESS_COPY_TYPE, statement_.filename == nullptr ? PROGRESS_COPY_TYPE_PIPE
                                                     : statement_.is_program ? PROGRESS_COPY_TYPE_PROGRAM
                                                                             : PROGRESS_COPY_TYPE_FILE);
    pgstat_progress_update_param(PROGRESS_COPY_BYTES_TOTAL, static_cast<int64>(size().value_or(0)));
    return copy;
}

const StoredFiles& Input::store() {
    if (stored_.files().empty())
        look_at_each_file([&](InputFile& file, std::size_t /*number*/) { stored_.add(file); });
    return stored_;
}

std::optional<uint64> Input::size() const {
    if (origins_.empty())
        return file().source().size();
    return std::accumulate(origins_.begin(), origins_.end(), uint64{0},
                           [](uint64 sum, const ListedFile& file) { return sum + file.size; });
}

std::optional<uint64> Input::plain_size() const {
    return are_all_plain_ && !file().is_compressed() ? size() : std::nullopt;
}

bool Input::stock_can_read() {
    recognise();
    return listed_.empty() && file().is_plain();
}

bool Input::is_shorter_than(std::size_t limit) {
    if (limit == 0)
        return false;
    recognise();
    Source& source = file().source();
    if (source.is_client() && file().is_plain()) {
        static_cast<ClientSource&>(source).read_messages_ahead(limit);
        return source.unread().size() < limit;
    }
    std::optional<uint64> stored = size();
    if (stored && (*stored >= limit || !file().is_compressed()))
        return *stored < limit;
    // The other files are taken to expand as the first does.
    return file().content().peek(limit).size() * std::max<std::size_t>(listed_.size(), 1) < limit;
}

uint64 Input::copy_with_stock(CopyFromState copy) {
    Source& source = file().source();
    if (source.is_client() && !source.is_exhausted()) {
        copy->copy_src = COPY_FRONTEND;
        copy->fe_msgbuf = static_cast<ClientSource&>(source).read_messages_ahead(0);
    }
    uint64 rows = 0;
    serving_stock([&] { rows = CopyFrom(copy); });
    return rows;
}

void Input::close() {
    stored_.close();
    cursor_.walk.close();
    if (spool_ != nullptr)
        std::exchange(spool_, nullptr)->remove();
}

void Input::abandon_on_error(Action work) {
    PG_TRY();
    work();
    PG_CATCH();
    {
        if (cursor_.walk.file() != nullptr)
            file().source().abandon();
        PG_RE_THROW();
    }
    PG_END_TRY();
}

} // namespace parallel_copy
