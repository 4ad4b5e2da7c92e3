#include "source/damage.hpp"

namespace parallel_copy {
namespace {

// Unless the format is binary, psql reads lines into C strings, and so drops what follows a NUL on each.
int hint_at_psql(const Source& source, std::string_view format) {
    if (!source.came_from_client())
        return 0;
    const char* command = format == "zip"   ? "unzip -p"
                          : format == "tar" ? "tar -xOf"
                                            : psprintf("%s -dc", format.data());
    return errhint("psql's \\copy damages compressed text. With it, unpack on the client, as in "
                   "FROM PROGRAM '%s ...'. Or send the file through a driver, or put it on the server.",
                   command);
}

} // namespace

void raise_truncated(Source& source, const char* format) {
    // That a program failed says more.
    source.close();
    ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
            errmsg("%s data in %s is truncated", format, source.description()), hint_at_psql(source, format));
    pg_unreachable();
}

void raise_corrupt(const Source& source, const char* format, const char* problem) {
    ereport(ERROR, errcode(ERRCODE_BAD_COPY_FILE_FORMAT),
            errmsg("%s data in %s is corrupt: %s", format, source.description(), problem),
            hint_at_psql(source, format));
    pg_unreachable();
}

void raise_out_of_memory(const Source& source) {
    ereport(ERROR, errcode(ERRCODE_OUT_OF_MEMORY), errmsg("out of memory"),
            errdetail("Failed while decompressing %s.", source.description()));
    pg_unreachable();
}

void raise_unreadable(const Source& source, const char* description, const char* remedy) {
    ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
            errmsg("%s is %s, which COPY cannot read", source.description(), description),
            errhint("%s", remedy));
    pg_unreachable();
}

void raise_packed_twice(const Source& source, const char* description, const char* remedy) {
    ereport(
        ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
        errmsg("%s holds %s once decompressed, which COPY cannot read", source.description(), description),
        errhint("%s", remedy != nullptr ? remedy : "Decompress it once beforehand."));
    pg_unreachable();
}

bool try_ahead(Action read) {
    MemoryContext memory = CurrentMemoryContext;
    volatile bool succeeded = true;
    PG_TRY();
    read();
    PG_CATCH();
    {
        const int category = ERRCODE_TO_CATEGORY(geterrcode());
        if (category == ERRCODE_OPERATOR_INTERVENTION || category == ERRCODE_TRANSACTION_ROLLBACK)
            PG_RE_THROW();
        MemoryContextSwitchTo(memory);
        FlushErrorState();
        succeeded = false;
    }
    PG_END_TRY();
    return succeeded;
}

} // namespace parallel_copy
