#include "source/stored_files.hpp"

#include "server/bypass/data_errors.hpp"
#include "server/printable.hpp"
#include "source/spool.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

extern "C" {
#include "pgstat.h"
}

namespace parallel_copy {
namespace {

struct stat status_of(int descriptor, const char* path) {
    struct stat status {};
    if (fstat(descriptor, &status) != 0)
        raise_storage_error("could not stat file \"%s\": %m", printable(path));
    return status;
}

int64 time_of_change(const struct stat& status) {
    constexpr int64 nanoseconds = 1'000'000'000;
    return status.st_mtim.tv_sec * nanoseconds + status.st_mtim.tv_nsec;
}

} // namespace

void StoredFiles::add(InputFile& file) {
    Source& source = file.source();
    if (!file.is_plain() || !source.size()) {
        spool(file);
        return;
    }
    const struct stat status = status_of(source.descriptor(), source.file_name());
    const auto size = static_cast<uint64>(status.st_size);
    files_.push({paths_.size(), 0, size, size, status.st_ino, time_of_change(status)});
    append_string(paths_, source.file_name());
}

void StoredFiles::spool(InputFile& file) {
    if (spool_ == 0)
        spool_ = create_spool_file();
    const uint64 start = spool_size_;
    spool_size_ = copy_to_spool(file.content(), file.source(), spool_, start);
    // A program that has failed explains more than a missing footer does.
    if (!file.source().size() && !file.source().is_member())
        file.source().close();
    files_.push({paths_.size(), start, spool_size_ - start, file.source().bytes_read(), 0, 0});
    append_string(paths_, FilePathName(spool_));
}

void StoredFiles::close() {
    if (spool_ != 0)
        FileClose(std::exchange(spool_, 0));
}

// The server's virtual descriptors may open a name again, and by then it may be another file's.
StoredFileReader::StoredFileReader(const StoredFile& file, std::span<const char> paths)
    : path_(&paths[file.path]), start_(file.start), descriptor_(BasicOpenFile(path_, O_RDONLY | O_CLOEXEC)) {
    if (descriptor_ < 0)
        raise_storage_error("could not open file \"%s\" for reading: %m", printable(path_));
    ReserveExternalFD();
    closing_.func = [](void* self) {
        ::close(static_cast<StoredFileReader*>(self)->descriptor_);
        ReleaseExternalFD();
    };
    closing_.arg = this;
    MemoryContextRegisterResetCallback(CurrentMemoryContext, &closing_);

    const struct stat status = status_of(descriptor_, path_);
    if (file.inode != 0 && (status.st_ino != file.inode || static_cast<uint64>(status.st_size) != file.size ||
                            time_of_change(status) != file.modified))
        raise_changed();
}

void StoredFileReader::read(uint64 offset, std::span<char> bytes) const {
    // Short enough to notice a cancel between calls.
    constexpr std::size_t max_transfer = std::size_t{16} * 1024 * 1024;
    while (!bytes.empty()) {
        CHECK_FOR_INTERRUPTS();
        pgstat_report_wait_start(WAIT_EVENT_COPY_FILE_READ);
        const ssize_t count = pread(descriptor_, bytes.data(), std::min(bytes.size(), max_transfer),
                                    static_cast<off_t>(start_ + offset));
        pgstat_report_wait_end();
        if (count < 0 && errno != EINTR)
            raise_storage_error("could not read from COPY file: %m");
        if (count == 0)
            raise_changed();
        offset += std::max<ssize_t>(count, 0);
        bytes = bytes.subspan(std::max<ssize_t>(count, 0));
    }
}

void StoredFileReader::raise_changed() const {
    ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("file \"%s\" changed during the load", printable(path_)));
    pg_unreachable();
}

} // namespace parallel_copy
