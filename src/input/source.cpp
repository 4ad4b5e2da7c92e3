#include "input/source.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

extern "C" {
#include "commands/copyfrom_internal.h"
#include "commands/progress.h"
#include "libpq/libpq-be.h"
#include "libpq/pqformat.h"
#include "pgstat.h"
#include "storage/fd.h"
#include "storage/latch.h"
}

namespace parallel_copy {
namespace {

// The server's callback takes no argument. A trigger may start another COPY, so this is set and restored.
Source* source_for_stock = nullptr;

} // namespace

Source::Source(const CopyStmt& statement) : statement_(statement) {
    initStringInfo(&ahead_);
}

template <class Work>
void Source::serving_stock(Work work) {
    Source* outer = std::exchange(source_for_stock, this);
    PG_TRY();
    work();
    PG_FINALLY();
    source_for_stock = outer;
    PG_END_TRY();
}

int Source::read_for_stock(void* bytes, int least, int most) {
    Source& source = *source_for_stock;
    // Only a binary header is read before BeginCopyFrom() returns, and nothing beyond it must be taken.
    if (!source.opened_) {
        source.binary_ = true;
        source.open();
    }
    return static_cast<int>(
        source.read_waiting(static_cast<char*>(bytes), source.reading_header_ ? least : most));
}

CopyFromState Source::begin_copy(ParseState* parse, Relation target, Node* where, List* options) {
    field_count_ = list_length(CopyGetAttnums(RelationGetDescr(target), target, statement_.attlist));
    CopyFromState copy = nullptr;
    serving_stock([&] {
        copy =
            BeginCopyFrom(parse, target, where, nullptr, false, read_for_stock, statement_.attlist, options);
    });
    if (!opened_)
        open();
    reading_header_ = false;
    return copy;
}

void Source::open() {
    opened_ = true;
    if (is_client())
        ClientStream::invite(binary_, field_count_);
    else
        open_file();

    pgstat_progress_update_param(PROGRESS_COPY_TYPE, is_client()             ? PROGRESS_COPY_TYPE_PIPE
                                                     : statement_.is_program ? PROGRESS_COPY_TYPE_PROGRAM
                                                                             : PROGRESS_COPY_TYPE_FILE);
    pgstat_progress_update_param(PROGRESS_COPY_BYTES_TOTAL, static_cast<int64>(size_.value_or(0)));
}

void Source::open_file() {
    const char* name = statement_.filename;
    if (statement_.is_program) {
        file_ = OpenPipeStream(name, PG_BINARY_R);
        if (file_ == nullptr)
            ereport(ERROR, errcode_for_file_access(), errmsg("could not execute command \"%s\": %m", name));
#ifdef F_SETPIPE_SZ
        // Fewer switches between the program and us. The default serves if this is refused.
        (void)fcntl(fileno(file_), F_SETPIPE_SZ, 1024 * 1024);
#endif
        return;
    }

    file_ = AllocateFile(name, PG_BINARY_R);
    if (file_ == nullptr) {
        bool may_be_client_file = errno == ENOENT || errno == EACCES;
        ereport(ERROR, errcode_for_file_access(), errmsg("could not open file \"%s\" for reading: %m", name),
                may_be_client_file
                    ? errhint("COPY FROM instructs the PostgreSQL server process to read a file. "
                              "You may want a client-side facility such as psql's \\copy.")
                    : 0);
    }
    struct stat status {};
    if (fstat(fileno(file_), &status) != 0)
        ereport(ERROR, errcode_for_file_access(), errmsg("could not stat file \"%s\": %m", name));
    if (S_ISDIR(status.st_mode))
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE), errmsg("\"%s\" is a directory", name));
    if (S_ISREG(status.st_mode))
        size_ = status.st_size;
}

pgsocket Source::descriptor() const {
    return is_client() ? MyProcPort->sock : fileno(file_);
}

std::size_t Source::read(char* bytes, std::size_t size) {
    std::size_t count = std::min<std::size_t>(size, ahead_.len - ahead_.cursor);
    std::memcpy(bytes, pq_getmsgbytes(&ahead_, static_cast<int>(count)), count);
    if (count < size && !at_end())
        count +=
            is_client() ? client_.read(bytes + count, size - count) : read_file(bytes + count, size - count);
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

std::size_t Source::read_waiting(char* bytes, std::size_t size) {
    for (;;) {
        std::size_t count = read(bytes, size);
        if (count == 0 && client_gave_up())
            raise_client_complaint();
        if (count > 0 || at_end())
            return count;
        (void)WaitLatchOrSocket(MyLatch, WL_LATCH_SET | WL_SOCKET_READABLE | WL_EXIT_ON_PM_DEATH,
                                descriptor(), -1, PG_WAIT_EXTENSION);
        ResetLatch(MyLatch);
        CHECK_FOR_INTERRUPTS();
    }
}

void Source::raise_client_complaint() const {
    ereport(ERROR, errcode(ERRCODE_QUERY_CANCELED),
            errmsg("COPY from stdin failed: %s", client_.complaint()));
    pg_unreachable();
}

bool Source::is_shorter_than(std::size_t limit) {
    if (size_)
        return *size_ < limit;

    if (is_client()) {
        client_.read_ahead(&ahead_, limit);
    } else {
        StringInfoData start;
        initStringInfo(&start);
        while (static_cast<std::size_t>(start.len) < limit && !at_end()) {
            enlargeStringInfo(&start, BLCKSZ);
            start.len += static_cast<int>(read_waiting(start.data + start.len, start.maxlen - start.len - 1));
        }
        bytes_read_ -= start.len;
        ahead_ = start;
    }
    return static_cast<std::size_t>(ahead_.len) < limit;
}

uint64 Source::copy_with_stock(CopyFromState copy) {
    if (is_client() && !client_.has_ended()) {
        copy->copy_src = COPY_FRONTEND;
        copy->fe_msgbuf = &ahead_;
    }
    uint64 rows = 0;
    serving_stock([&] { rows = CopyFrom(copy); });
    return rows;
}

void Source::close() {
    if (is_client())
        return;
    const char* name = statement_.filename;
    if (!statement_.is_program) {
        if (FreeFile(file_) != 0)
            ereport(ERROR, errcode_for_file_access(), errmsg("could not close file \"%s\": %m", name));
        return;
    }

    int status = ClosePipeStream(file_);
    if (status == -1)
        ereport(ERROR, errcode_for_file_access(), errmsg("could not close pipe to external command: %m"));
    // We stop reading at an end marker, and the program may not have stopped writing.
    if (status != 0 && (file_ended_ || !wait_result_is_signal(status, SIGPIPE)))
        ereport(ERROR, errcode(ERRCODE_EXTERNAL_ROUTINE_EXCEPTION), errmsg("program \"%s\" failed", name),
                errdetail_internal("%s", wait_result_to_str(status)));
}

} // namespace parallel_copy
