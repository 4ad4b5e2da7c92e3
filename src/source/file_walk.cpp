#include "source/file_walk.hpp"

#include "model/stages.hpp"
#include "server/printable.hpp"
#include "source/damage.hpp"
#include "source/pattern.hpp"

namespace parallel_copy {
namespace {

class MemberSource final : public Source {
public:
    MemberSource(ArchiveReader& reader, const Source& archive, const char* archive_name, const char* name)
        : reader_(reader), archive_(archive), name_(pstrdup(name)),
          path_(archive_name != nullptr ? psprintf("%s/%s", archive_name, name) : name_) {}

    const char* description() const override {
        return psprintf("member \"%s\" of %s", printable(name_), archive_.description());
    }
    pgsocket descriptor() const override { return PGINVALID_SOCKET; }
    bool is_member() const override { return true; }
    const char* given_name() const override { return path_; }
    bool came_from_client() const override { return archive_.came_from_client(); }
    bool is_exhausted() const override { return has_ended_; }

private:
    std::size_t fetch_raw(char* bytes, std::size_t size) override {
        std::size_t count = 0;
        in_stage(Stage::decompress, [&] { count = reader_.read(bytes, size, *this); });
        has_ended_ = count == 0;
        return count;
    }

    ArchiveReader& reader_;
    const Source& archive_;
    const char* name_;
    const char* path_;
    bool has_ended_ = false;
};

// What macOS adds to an archive, and Spark to the folder that it writes.
bool is_litter(std::string_view path) {
    const std::string_view name = path.substr(path.rfind('/') + 1);
    return name.starts_with("._") || name == ".DS_Store" || path.starts_with("__MACOSX/") ||
           path.find("/__MACOSX/") != std::string_view::npos || name == job_marker ||
           (name.starts_with('.') && name.ends_with(".crc"));
}

// These are zip archives, each kind with an entry that it must have.
void refuse_workbook(const Source& archive, std::string_view entry) {
    constexpr const char* remedy = "Save the sheet as CSV and load that.";
    if (entry == "[Content_Types].xml")
        raise_unreadable(archive, "an Excel workbook (xlsx) or another Office document", remedy);
    if (entry == "META-INF/manifest.xml")
        raise_unreadable(archive, "an OpenDocument spreadsheet (ods) or text", remedy);
}

} // namespace

void FileWalk::begin(InputFile& file, const char* name) {
    Assert(file_ == nullptr && depth_ == 0);
    file_ = &file;
    name_ = name;
}

void FileWalk::descend() {
    while (file_ != nullptr) {
        file_->recognise();
        if (!file_->is_archive())
            return;
        enter();
        find_member();
    }
}

bool FileWalk::next() {
    std::exchange(file_, nullptr)->close();
    find_member();
    descend();
    return file_ != nullptr;
}

void FileWalk::close() {
    if (file_ != nullptr)
        std::exchange(file_, nullptr)->close();
    while (depth_ > 0)
        leave();
}

void FileWalk::enter() {
    InputFile& file = *file_;
    if (depth_ == max_depth)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("archives are nested more than %zu deep in %s", max_depth,
                       levels_[0].source->description()));
    file_ = nullptr;
    Level& level = levels_[depth_++] = {.file = &file, .name = name_, .source = &file.source()};

    MemoryContext outer = MemoryContextSwitchTo(file.memory());
    ByteStream* bytes = &file.content();
    if (file.container() == Container::zip && (bytes != level.source || !level.source->size())) {
        level.spool = make<Spool>(*bytes, *level.source);
        bytes = level.source = make<FileSource>(*level.spool);
    }
    level.reader = make<ArchiveReader>(file.container(), *bytes, *level.source);
    MemoryContextSwitchTo(outer);
}

bool FileWalk::open_member(Level& level) {
    while (std::optional<ArchiveReader::Entry> entry = level.reader->next_entry()) {
        std::array<char, 32> number{};
        snprintf(number.data(), number.size(), "entry %zu", ++level.entries);
        const char* name = entry->name != nullptr ? entry->name : number.data();
        if (!entry->is_file || is_litter(name))
            continue;
        if (level.file->container() == Container::zip)
            refuse_workbook(*level.source, name);

        MemoryContext outer = MemoryContextSwitchTo(memory_);
        file_ = InputFile::open_as<MemberSource>(level.file->opening(), *level.reader, *level.source,
                                                 level.name, name);
        MemoryContextSwitchTo(outer);
        name_ = file_->source().given_name();
        if (entry->is_encrypted)
            raise_unreadable(file_->source(), "encrypted", "Extract the file first.");
        level.has_files = true;
        return true;
    }
    return false;
}

void FileWalk::find_member() {
    while (depth_ > 0 && !open_member(levels_[depth_ - 1])) {
        const Level& level = levels_[depth_ - 1];
        if (!level.has_files)
            ereport(ERROR, errcode(ERRCODE_UNDEFINED_FILE),
                    errmsg("%s is an archive that holds no file", level.source->description()));
        leave();
    }
}

void FileWalk::leave() {
    const Level& level = levels_[--depth_];
    level.source->close();
    if (level.spool != nullptr)
        level.spool->remove();
    level.file->close();
}

} // namespace parallel_copy
