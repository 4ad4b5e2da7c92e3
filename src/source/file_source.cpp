#include "source/file_source.hpp"

#include "server/printable.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

extern "C" {
#include "storage/fd.h"
}

namespace parallel_copy {

std::size_t StreamSource::fetch_raw(char* bytes, std::size_t size) {
    pollfd request{fileno(file_), POLLIN, 0};
    if (!this->size() && poll(&request, 1, 0) <= 0)
        return 0;

    ssize_t count = 0;
    do {
        count = ::read(request.fd, bytes, size);
    } while (count < 0 && errno == EINTR);
    if (count < 0)
        ereport(ERROR, errcode_for_file_access(), errmsg("could not read from COPY file: %m"));
    file_ended_ = count == 0;
    return count;
}

FileSource::FileSource(const char* name) : StreamSource(name) {
    file_ = AllocateFile(name_, PG_BINARY_R);
    if (file_ == nullptr) {
        bool may_be_client_file = errno == ENOENT || errno == EACCES;
        ereport(ERROR, errcode_for_file_access(),
                errmsg("could not open file \"%s\" for reading: %m", printable(name_)),
                may_be_client_file
                    ? errhint("COPY FROM instructs the PostgreSQL server process to read a file. "
                              "You may want a client-side facility such as psql's \\copy.")
                    : 0);
    }
    struct stat status {};
    if (fstat(fileno(file_), &status) != 0)
        ereport(ERROR, errcode_for_file_access(), errmsg("could not stat file \"%s\": %m", printable(name_)));
    if (S_ISDIR(status.st_mode))
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE), errmsg("\"%s\" is a directory", printable(name_)));
    if (S_ISREG(status.st_mode))
        size_ = status.st_size;
}

const char* FileSource::description() const {
    return psprintf("file \"%s\"", printable(name_));
}

void FileSource::close() {
    if (FreeFile(file_) != 0)
        ereport(ERROR, errcode_for_file_access(),
                errmsg("could not close file \"%s\": %m", printable(name_)));
}

ProgramSource::ProgramSource(const char* command) : StreamSource(command) {
    file_ = OpenPipeStream(name_, PG_BINARY_R);
    if (file_ == nullptr)
        ereport(ERROR, errcode_for_file_access(), errmsg("could not execute command \"%s\": %m", name_));
#ifdef F_SETPIPE_SZ
    // Fewer switches between the program and us. The default serves if this is refused.
    (void)fcntl(fileno(file_), F_SETPIPE_SZ, 1024 * 1024);
#endif
}

const char* ProgramSource::description() const {
    return psprintf("the output of program \"%s\"", printable(name_));
}

void ProgramSource::close() {
    if (file_ == nullptr)
        return;
    int status = ClosePipeStream(std::exchange(file_, nullptr));
    if (status == -1)
        ereport(ERROR, errcode_for_file_access(), errmsg("could not close pipe to external command: %m"));
    // We stop reading at an end marker, and the program may not have stopped writing.
    if (status != 0 && (file_ended_ || !wait_result_is_signal(status, SIGPIPE)))
        ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION), errmsg("program \"%s\" failed", name_),
                errdetail_internal("%s", wait_result_to_str(status)));
}

} // namespace parallel_copy
