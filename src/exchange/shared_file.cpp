#include "exchange/shared_file.hpp"

#include "server/bypass/data_errors.hpp"

#include <fcntl.h>

extern "C" {
#include "utils/wait_event.h"
}

namespace parallel_copy {
namespace {

// Short enough to notice a cancel between calls.
constexpr std::size_t max_transfer = std::size_t{16} * 1024 * 1024;

std::array<char, 32> name_of(FileKind kind, uint64 number) {
    std::array<char, 32> name{};
    snprintf(name.data(), name.size(), "%d." UINT64_FORMAT, static_cast<int>(kind), number);
    return name;
}

} // namespace

SharedFile SharedFile::create(SharedFileSet* set, FileKind kind, uint64 number) {
    return {FileSetCreate(&set->fs, name_of(kind, number).data()), 0};
}

SharedFile SharedFile::open(SharedFileSet* set, FileKind kind, uint64 number) {
    File file = FileSetOpen(&set->fs, name_of(kind, number).data(), O_RDONLY);
    off_t size = file > 0 ? FileSize(file) : -1;
    if (size < 0)
        raise_storage_error("could not open a temporary file of the load: %m");
    return {file, static_cast<uint64>(size)};
}

void SharedFile::remove(SharedFileSet* set, FileKind kind, uint64 number) {
    FileSetDelete(&set->fs, name_of(kind, number).data(), true);
}

void SharedFile::append(std::span<const char> bytes) {
    while (!bytes.empty()) {
        CHECK_FOR_INTERRUPTS();
        int wanted = static_cast<int>(std::min(bytes.size(), max_transfer));
        auto written = FileWrite(file_, const_cast<char*>(bytes.data()), wanted, static_cast<off_t>(size_),
                                 WAIT_EVENT_BUFFILE_WRITE);
        if (written <= 0)
            raise_storage_error("could not write to file \"%s\": %m", FilePathName(file_));
        size_ += written;
        bytes = bytes.subspan(written);
    }
}

void SharedFile::read(uint64 offset, std::span<char> bytes) const {
    while (!bytes.empty()) {
        CHECK_FOR_INTERRUPTS();
        int wanted = static_cast<int>(std::min(bytes.size(), max_transfer));
        auto got = FileRead(file_, bytes.data(), wanted, static_cast<off_t>(offset), WAIT_EVENT_BUFFILE_READ);
        if (got < 0)
            raise_storage_error("could not read file \"%s\": %m", FilePathName(file_));
        if (got == 0)
            ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
                    errmsg("temporary file \"%s\" is too short", FilePathName(file_)));
        offset += got;
        bytes = bytes.subspan(got);
    }
}

void SharedFile::close() {
    if (is_open())
        FileClose(file_);
    *this = {};
}

} // namespace parallel_copy
