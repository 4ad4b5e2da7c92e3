#include "source/spool.hpp"

extern "C" {
#include "commands/tablespace.h"
#include "utils/wait_event.h"
}

namespace parallel_copy {
namespace {

File create_file() {
    PrepareTempTablespaces();
    return OpenTemporaryFile(false);
}

} // namespace

Spool::Spool(ByteStream& bytes, const Source& origin)
    : description_(pstrdup(origin.description())), came_from_client_(origin.came_from_client()),
      file_(create_file()), path_(pstrdup(FilePathName(file_))) {
    off_t size = 0;
    for (std::string_view piece; !(piece = bytes.peek(1)).empty();) {
        auto written = FileWrite(file_, const_cast<char*>(piece.data()), static_cast<int>(piece.size()), size,
                                 WAIT_EVENT_BUFFILE_WRITE);
        if (written <= 0)
            ereport(ERROR, errcode_for_file_access(), errmsg("could not write to file \"%s\": %m", path_));
        bytes.skip(written);
        size += written;
    }
    if (bytes.was_abandoned())
        origin.raise_client_complaint();
}

} // namespace parallel_copy
