#include "source/spool.hpp"

#include "server/bypass/data_errors.hpp"

extern "C" {
#include "commands/tablespace.h"
#include "utils/wait_event.h"
}

namespace parallel_copy {

File create_spool_file() {
    PrepareTempTablespaces();
    return OpenTemporaryFile(false);
}

uint64 copy_to_spool(ByteStream& bytes, const Source& origin, File file, uint64 offset) {
    for (std::string_view piece; !(piece = bytes.peek(1)).empty();) {
        CHECK_FOR_INTERRUPTS();
        const auto written = FileWrite(file, const_cast<char*>(piece.data()), static_cast<int>(piece.size()),
                                       static_cast<off_t>(offset), WAIT_EVENT_BUFFILE_WRITE);
        if (written <= 0)
            raise_storage_error("could not write to file \"%s\": %m", FilePathName(file));
        bytes.skip(written);
        offset += written;
    }
    if (bytes.was_abandoned())
        origin.raise_client_complaint();
    return offset;
}

Spool::Spool(ByteStream& bytes, const Source& origin)
    : description_(pstrdup(origin.description())), came_from_client_(origin.came_from_client()),
      file_(create_spool_file()), path_(pstrdup(FilePathName(file_))) {
    copy_to_spool(bytes, origin, file_, 0);
}

} // namespace parallel_copy
