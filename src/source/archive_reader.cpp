#include "source/archive_reader.hpp"

#include "server/printable.hpp"
#include "source/damage.hpp"

#include <clocale>

#include <archive.h>
#include <archive_entry.h>

namespace parallel_copy {
namespace {

constexpr std::array<const char*, 5> container_names{"", "xz", "bzip2", "zip", "tar"};
constexpr int64 tar_block_size = 512;
constexpr uint64 empty_zip_size = 22;

const char* name_of(Container container) {
    return container_names[static_cast<std::size_t>(container)];
}

bool is_compression(Container container) {
    return container == Container::xz || container == Container::bzip2;
}

// Returns null if libarchive lacks the code, in place of which it would run a program.
archive* make_archive(Container container, bool can_seek) {
    archive* made = archive_read_new();
    if (made == nullptr)
        ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"));
    int status = ARCHIVE_OK;
    if (is_compression(container)) {
        status = std::min({archive_read_support_format_raw(made), archive_read_support_format_empty(made),
                           container == Container::xz ? archive_read_support_filter_xz(made)
                                                      : archive_read_support_filter_bzip2(made)});
    } else if (container == Container::zip) {
        // Only the directory at the end says which entries count, and shows that none is missing.
        status = can_seek ? archive_read_support_format_zip_seekable(made)
                          : archive_read_support_format_zip_streamable(made);
    } else {
        // What follows the end of a tar archive would be dropped in silence.
        status = archive_read_support_format_tar(made);
        status =
            std::min(status, archive_read_set_format_option(made, "tar", "read_concatenated_archives", "1"));
    }
    if (status == ARCHIVE_OK)
        return made;
    archive_read_free(made);
    return nullptr;
}

bool begins_as(Container container, std::string_view start) {
    archive* probe = make_archive(container, false);
    if (probe == nullptr)
        return false;
    const bool opens = archive_read_open_memory(probe, start.data(), start.size()) == ARCHIVE_OK;
    // Only a filter that has taken the input can fail, as it does for want of the rest.
    const bool is_taken = is_compression(container) ? !opens || archive_filter_count(probe) > 1 : opens;
    archive_read_free(probe);
    return is_taken;
}

bool problem_mentions(archive* reader, const char* words) {
    const char* problem = archive_error_string(reader);
    return problem != nullptr && std::strstr(problem, words) != nullptr;
}

// Where the data of the entry begins with which a zip archive does, or 0.
int64 end_of_first_header(std::string_view start) {
    constexpr std::size_t fixed_size = 30;
    auto size_at = [&](std::size_t at) {
        return static_cast<uint8>(start[at]) | static_cast<uint8>(start[at + 1]) << 8;
    };
    if (start.size() < fixed_size || !start.starts_with("PK\3\4"))
        return 0;
    return int64{fixed_size} + size_at(fixed_size - 4) + size_at(fixed_size - 2);
}

// libarchive converts names for the locale, and loses those that it cannot.
locale_t locale_for_names() {
    static locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return utf8;
}

} // namespace

Container identify_container(std::string_view start) {
    // libarchive takes this for zip, and it may well be text.
    const bool is_doubtful = start.starts_with("PK00");
    for (Container container : {Container::tar, Container::zip, Container::xz, Container::bzip2}) {
        if (!(container == Container::zip && is_doubtful) && begins_as(container, start))
            return container;
    }
    return Container::none;
}

ArchiveReader::ArchiveReader(Container container, ByteStream& input, Source& source)
    : container_(container), input_(input), source_(source) {
    cleanup_.func = [](void* self) { archive_read_free(static_cast<ArchiveReader*>(self)->archive_); };
    cleanup_.arg = this;
    MemoryContextRegisterResetCallback(CurrentMemoryContext, &cleanup_);
}

// An error must not jump over libarchive's frames.
template <class Work>
int64 ArchiveReader::call_back(void* self, Work work) {
    auto& reader = *static_cast<ArchiveReader*>(self);
    if (reader.has_server_error_)
        return ARCHIVE_FATAL;
    volatile int64 result = ARCHIVE_FATAL;
    PG_TRY();
    result = work(reader);
    PG_CATCH();
    reader.has_server_error_ = true;
    PG_END_TRY();
    return result;
}

// The bytes stay in place until the stream is next asked.
int64 ArchiveReader::supply(const void** bytes) {
    const std::string_view piece = input_.peek(1);
    input_.skip(piece.size());
    met_end_ = piece.empty();
    *bytes = piece.data();
    return static_cast<int64>(piece.size());
}

int64 ArchiveReader::seek(int64 offset, int whence) {
    const auto size = static_cast<int64>(source_.size().value_or(0));
    const auto position = static_cast<int64>(source_.bytes_read() - source_.unread().size());
    const int64 base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? position : size;
    const int64 target = base + std::clamp(offset, -base, std::max<int64>(size - base, 0));
    static_cast<FileSource&>(source_).seek(target);
    met_end_ = false;
    return target;
}

void ArchiveReader::open() {
    const bool can_seek = &input_ == &source_ && source_.size() > empty_zip_size;
    archive_ = make_archive(container_, can_seek);
    if (archive_ == nullptr)
        raise_out_of_memory(source_);
    archive_read_set_callback_data(archive_, this);
    archive_read_set_read_callback(archive_, [](archive*, void* self, const void** bytes) -> la_ssize_t {
        return call_back(self, [&](ArchiveReader& reader) { return reader.supply(bytes); });
    });
    if (can_seek && !is_compression(container_)) {
        archive_read_set_seek_callback(
            archive_, [](archive*, void* self, la_int64_t offset, int whence) -> la_int64_t {
                return call_back(self, [&](ArchiveReader& reader) { return reader.seek(offset, whence); });
            });
        archive_read_set_skip_callback(archive_, [](archive*, void* self, la_int64_t count) -> la_int64_t {
            return call_back(self, [&](ArchiveReader& reader) {
                const int64 before = reader.seek(0, SEEK_CUR);
                return reader.seek(count, SEEK_CUR) - before;
            });
        });
    }
    if (archive_read_open1(archive_) != ARCHIVE_OK || has_server_error_) {
        met_end_ |= container_ == Container::zip; // Its directory is missing.
        raise(source_);
    }
    if (archive_filter_count(archive_) > 2)
        raise_packed_twice(source_, psprintf("more %s data", name_of(container_)));
}

std::optional<ArchiveReader::Entry> ArchiveReader::next_entry() {
    CHECK_FOR_INTERRUPTS();
    int64 header_end = 0;
    if (archive_ == nullptr) {
        header_end = container_ == Container::zip ? end_of_first_header(input_.peek(tar_block_size)) : 0;
        open();
    }
    archive_entry* entry = nullptr;
    locale_t outer = uselocale(locale_for_names());
    int status = archive_read_next_header(archive_, &entry);
    // An encrypted entry may seem inconsistent, and is refused for the better reason.
    if (status == ARCHIVE_WARN &&
        (problem_mentions(archive_, "be converted") || archive_entry_is_encrypted(entry) != 0))
        status = ARCHIVE_OK;
    std::optional<Entry> found;
    if (status == ARCHIVE_OK)
        found = {archive_entry_pathname(entry),
                 archive_entry_filetype(entry) == AE_IFREG && archive_entry_hardlink(entry) == nullptr,
                 archive_entry_is_encrypted(entry) != 0};
    uselocale(outer);

    if ((status != ARCHIVE_OK && status != ARCHIVE_EOF) || has_server_error_)
        raise(source_);
    if (!found)
        check_end();
    // Of several zip archives that are joined, only the last would be read. A link is read with its header.
    else if (header_end > 0 && archive_filter_bytes(archive_, -1) != header_end &&
             archive_entry_filetype(entry) != AE_IFLNK)
        raise_corrupt(source_, name_of(container_), "its directory lacks the first entry");
    return found;
}

std::size_t ArchiveReader::read(char* bytes, std::size_t size, Source& entry) {
    CHECK_FOR_INTERRUPTS();
    const la_ssize_t count = archive_read_data(archive_, bytes, size);
    if (count < 0 || has_server_error_)
        raise(entry);
    if (count == 0 && is_compression(container_))
        check_end();
    return count;
}

// libarchive accepts a tar archive that is cut between members, and any bytes after a stream of bzip2.
void ArchiveReader::check_end() {
    const int64 consumed = archive_filter_bytes(archive_, -1);
    if (container_ == Container::tar && consumed - archive_read_header_position(archive_) < tar_block_size)
        raise_truncated(source_, name_of(container_));
    if (is_compression(container_) &&
        (static_cast<uint64>(consumed) < input_.position() || !input_.peek(1).empty()))
        raise_corrupt(source_, name_of(container_), "other bytes follow the compressed data");
}

void ArchiveReader::raise(Source& source) {
    if (has_server_error_)
        PG_RE_THROW();
    if (input_.was_abandoned())
        source_.raise_client_complaint();
    if (archive_errno(archive_) == ENOMEM)
        raise_out_of_memory(source);
    if (problem_mentions(archive_, "Unsupported ZIP compression"))
        raise_unreadable(source, "compressed by an unusual method", "Extract the file first.");
    if (met_end_)
        raise_truncated(source, name_of(container_));
    const char* problem = archive_error_string(archive_);
    std::string_view words = problem != nullptr ? problem : "unknown error";
    raise_corrupt(source, name_of(container_), printable(words.substr(0, words.find('\n'))));
}

} // namespace parallel_copy
