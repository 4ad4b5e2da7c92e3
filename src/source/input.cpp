#include "source/input.hpp"

#include "server/printable.hpp"
#include "source/client_source.hpp"

extern "C" {
#include "commands/copyfrom_internal.h"
#include "commands/progress.h"
#include "pgstat.h"
}

namespace parallel_copy {
namespace {

// The server's callback takes no argument. A trigger may start another COPY, so this is set and restored.
Input* input_for_stock = nullptr;

} // namespace

Input::Input(const CopyStmt& statement, Relation target, Opening opening)
    : statement_(statement), target_(target), opening_(opening) {
    if (opening.recognises && statement.filename != nullptr && !statement.is_program &&
        is_pattern(statement.filename))
        listed_ = list_files(statement.filename);
}

void Input::open() {
    if (file_ != nullptr)
        return;
    if (!listed_.empty()) {
        file_ = open_listed(0);
        return;
    }
    if (statement_.filename == nullptr)
        ClientStream::invite(
            !opening_.has_text_rows,
            list_length(CopyGetAttnums(RelationGetDescr(target_), target_, statement_.attlist)));
    MemoryContext outer = MemoryContextSwitchTo(memory_);
    file_ = InputFile::open(statement_.filename, statement_.is_program, opening_);
    MemoryContextSwitchTo(outer);
    // Workers may start before a client or program has sent anything.
    if (file_->source().size())
        file_->recognise();
}

InputFile* Input::open_listed(std::size_t number) const {
    MemoryContext outer = MemoryContextSwitchTo(memory_);
    InputFile* file = InputFile::open(listed_[number].name, false, opening_);
    MemoryContextSwitchTo(outer);
    file->recognise();
    return file;
}

void Input::naming_file(std::size_t number, Action work) const {
    if (listed_.empty()) {
        work();
        return;
    }
    const char* shown = printable(listed_[number].name);
    ErrorContextCallback callback{
        error_context_stack, [](void* name) { errcontext("file \"%s\"", static_cast<const char*>(name)); },
        const_cast<char*>(shown)};
    error_context_stack = &callback;
    work();
    error_context_stack = callback.previous;
}

bool Input::next_file() {
    file_->finish();
    if (number_ + 1 >= listed_.size())
        return false;
    earlier_bytes_ = bytes_read();
    std::exchange(file_, nullptr)->close();

    file_ = open_listed(++number_);
    if (was_surveyed_ && listed_[number_].has_changed())
        ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                errmsg("file \"%s\" changed after its header was read", printable(listed_[number_].name)));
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
    input.open();
    input.file_->recognise();
    ByteStream& content = input.file_->content();
    std::size_t count = content.read_waiting(static_cast<char*>(bytes), input.reading_header_ ? least : most);
    if (count == 0 && content.was_abandoned())
        input.file_->source().raise_client_complaint();
    return static_cast<int>(count);
}

CopyFromState Input::begin_copy(ParseState* parse, Node* where, List* options) {
    CopyFromState copy = nullptr;
    auto begin = [&] {
        copy =
            BeginCopyFrom(parse, target_, where, nullptr, false, read_for_stock, statement_.attlist, options);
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
    if (listed_.empty())
        return file_->source().size();
    return std::accumulate(listed_.begin(), listed_.end(), uint64{0},
                           [](uint64 sum, const ListedFile& file) { return sum + file.size; });
}

bool Input::stock_can_read() {
    file_->recognise();
    return listed_.empty() && file_->is_plain();
}

bool Input::is_shorter_than(std::size_t limit) {
    if (limit == 0)
        return false;
    file_->recognise();
    Source& source = file_->source();
    if (source.is_client() && file_->is_plain()) {
        static_cast<ClientSource&>(source).read_messages_ahead(limit);
        return source.unread().size() < limit;
    }
    std::optional<uint64> stored = size();
    if (stored && (*stored >= limit || !file_->is_compressed()))
        return *stored < limit;
    // The other files are taken to expand as the first does.
    return file_->content().peek(limit).size() * std::max<std::size_t>(listed_.size(), 1) < limit;
}

uint64 Input::copy_with_stock(CopyFromState copy) {
    Source& source = file_->source();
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
    std::exchange(file_, nullptr)->close();
}

void Input::abandon() {
    if (file_ != nullptr)
        file_->source().abandon();
}

} // namespace parallel_copy
