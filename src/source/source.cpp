#include "source/source.hpp"

#include "model/stages.hpp"
#include "server/printable.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

extern "C" {
#include "libpq/libpq-be.h"
#include "storage/fd.h"
#include "storage/latch.h"
}

namespace parallel_copy {

Source::Source(const char* name, bool is_program) : name_(name), is_program_(is_program) {
    if (is_program)
        start_program();
    else if (!is_client())
        open_file();
}

void Source::start_program() {
    file_ = OpenPipeStream(name_, PG_BINARY_R);
    if (file_ == nullptr)
        ereport(ERROR, errcode_for_file_access(), errmsg("could not execute command \"%s\": %m", name_));
#ifdef F_SETPIPE_SZ
    // Fewer switches between the program and us. The default serves if this is refused.
    (void)fcntl(fileno(file_), F_SETPIPE_SZ, 1024 * 1024);
#endif
}

void Source::open_file() {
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

const char* Source::description() const {
    if (is_client())
        return "the input from the client";
    return psprintf(is_program_ ? "the output of program \"%s\"" : "file \"%s\"", printable(name_));
}

pgsocket Source::descriptor() const {
    return is_client() ? MyProcPort->sock : fileno(file_);
}

void Source::wait() const {
    in_stage(Stage::input_wait, [&] {
        (void)WaitLatchOrSocket(MyLatch, WL_LATCH_SET | WL_SOCKET_READABLE | WL_EXIT_ON_PM_DEATH,
                                descriptor(), -1, wait_event_for(Stage::input_wait));
    });
    ResetLatch(MyLatch);
    CHECK_FOR_INTERRUPTS();
}

std::size_t Source::fetch(char* bytes, std::size_t size) {
    std::size_t count = is_client() ? client_.read(bytes, size) : read_file(bytes, size);
    bytes_read_ += count;
    return count;
}

std::size_t Source::read_file(char* bytes, std::size_t size) {
    pollfd request{fileno(file_), POLLIN, 0};
    if (!size_ && poll(&request, 1, 0) <= 0)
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

void Source::raise_client_complaint() const {
    ereport(ERROR, errcode(ERRCODE_QUERY_CANCELED),
            errmsg("COPY from stdin failed: %s", client_.complaint()));
    pg_unreachable();
}

StringInfo Source::read_messages_ahead(std::size_t size) {
    int before = ahead_.len;
    client_.read_ahead(&ahead_, ahead_.cursor + size);
    bytes_read_ += ahead_.len - before;
    return &ahead_;
}

void Source::close() {
    if (is_client())
        return;
    if (!is_program_) {
        if (FreeFile(file_) != 0)
            ereport(ERROR, errcode_for_file_access(),
                    errmsg("could not close file \"%s\": %m", printable(name_)));
        return;
    }

    int status = ClosePipeStream(file_);
    if (status == -1)
        ereport(ERROR, errcode_for_file_access(), errmsg("could not close pipe to external command: %m"));
    // We stop reading at an end marker, and the program may not have stopped writing.
    if (status != 0 && (file_ended_ || !wait_result_is_signal(status, SIGPIPE)))
        ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION), errmsg("program \"%s\" failed", name_),
                errdetail_internal("%s", wait_result_to_str(status)));
}

} // namespace parallel_copy
