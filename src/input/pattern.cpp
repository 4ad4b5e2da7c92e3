#include "input/pattern.hpp"

#include "plan/line_number.hpp"

#include <glob.h>
#include <sys/stat.h>

namespace parallel_copy {
namespace {

bool is_absence(int error) {
    return error == ENOENT || error == ENOTDIR;
}

// The callback of glob() takes no argument.
int search_error = 0;

// A directory that cannot be read may hold files that match.
int stop_unless_absent(const char* /*directory*/, int error) {
    search_error = error;
    return is_absence(error) ? 0 : 1;
}

// Passing over what is no regular file could lose rows.
ListedFile describe(const char* name) {
    struct stat status {};
    if (stat(name, &status) != 0)
        ereport(ERROR, errcode_for_file_access(), errmsg("could not stat file \"%s\": %m", name));
    if (!S_ISREG(status.st_mode))
        ereport(
            ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
            errmsg(S_ISDIR(status.st_mode) ? "\"%s\" is a directory" : "\"%s\" is not a regular file", name),
            errhint("A pattern must match regular files only."));
    return {name, static_cast<uint64>(status.st_size), status.st_mtime};
}

void check_search(int status, const char* pattern, std::size_t count) {
    if (status == GLOB_NOMATCH)
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_FILE), errmsg("no file matches pattern \"%s\"", pattern),
                errhint("A pattern names files on the server, which psql's \\copy does not expand."));
    if (status != 0) {
        errno = status == GLOB_NOSPACE ? ENOMEM : search_error;
        ereport(ERROR, errcode_for_file_access(), errmsg("could not list the files of \"%s\": %m", pattern));
    }
    if (count > max_files)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("too many files match pattern \"%s\"", pattern));
}

} // namespace

bool ListedFile::has_changed() const {
    ListedFile now = describe(name);
    return now.size != size || now.modified != modified;
}

bool is_pattern(const char* name) {
    struct stat status {};
    return std::strpbrk(name, "*?[") != nullptr && lstat(name, &status) != 0 && is_absence(errno);
}

std::span<const ListedFile> list_files(const char* pattern) {
    Array<ListedFile> files;
    glob_t found{};
    int status = glob(pattern, GLOB_NOSORT, stop_unless_absent, &found);
    PG_TRY();
    {
        check_search(status, pattern, found.gl_pathc);
        for (const char* name : std::span(found.gl_pathv, found.gl_pathc)) {
            CHECK_FOR_INTERRUPTS();
            files.push(describe(pstrdup(name)));
        }
    }
    PG_FINALLY();
    globfree(&found);
    PG_END_TRY();

    std::sort(files.begin(), files.end(),
              [](const ListedFile& a, const ListedFile& b) { return std::strcmp(a.name, b.name) < 0; });
    return files.span();
}

} // namespace parallel_copy
