// glob() passes over whatever it cannot stat, which would lose rows, so the directories are walked here.
#include "source/pattern.hpp"

#include "model/line_number.hpp"
#include "server/printable.hpp"

#include <fnmatch.h>
#include <sys/stat.h>

extern "C" {
#include "storage/fd.h"
}

namespace parallel_copy {
namespace {

bool is_absence(int error) {
    return error == ENOENT || error == ENOTDIR;
}

bool has_wildcards(std::string_view name) {
    return name.find_first_of("*?[") != std::string_view::npos;
}

// A link that leads nowhere is not absent: its target may be on a volume that is not mounted.
bool is_absent(const char* path) {
    struct stat status {};
    return lstat(path, &status) != 0 && is_absence(errno);
}

struct stat status_of(const char* path) {
    struct stat status {};
    if (stat(path, &status) != 0)
        ereport(ERROR, errcode_for_file_access(), errmsg("could not stat file \"%s\": %m", printable(path)));
    return status;
}

const char* unescaped(std::string_view part) {
    Array<char> name;
    for (std::size_t i = 0; i < part.size(); i++)
        name.push(part[i] == '\\' && i + 1 < part.size() ? part[++i] : part[i]);
    name.push('\0');
    return name.data();
}

bool matches(const char* part, const char* name) {
    int result = fnmatch(part, name, FNM_PERIOD);
    if (result != 0 && result != FNM_NOMATCH)
        ereport(ERROR, errcode(ERRCODE_INVALID_NAME),
                errmsg("could not compare file name \"%s\" with \"%s\"", printable(name), part));
    return result == 0 && std::strcmp(name, ".") != 0 && std::strcmp(name, "..") != 0;
}

// The names that one part of a pattern stands for. Those without wildcards need no right to list.
Array<const char*> names_in(const char* directory, std::string_view part) {
    Array<const char*> names;
    if (!has_wildcards(part)) {
        names.push(unescaped(part));
        return names;
    }
    const char* wanted = pnstrdup(part.data(), part.size());
    const char* shown = printable(directory);
    DIR* entries = AllocateDir(directory);
    while (const dirent* entry = ReadDir(entries, shown)) {
        CHECK_FOR_INTERRUPTS();
        if (matches(wanted, entry->d_name))
            names.push(pstrdup(entry->d_name));
    }
    FreeDir(entries);
    return names;
}

// "directory" is empty or ends with a slash.
void add_matches(Array<ListedFile>& files, const char* directory, std::string_view pattern) {
    check_stack_depth();
    std::size_t slash = pattern.find('/');
    for (const char* name : names_in(*directory != '\0' ? directory : ".", pattern.substr(0, slash))) {
        CHECK_FOR_INTERRUPTS();
        const char* path = psprintf("%s%s", directory, name);
        if (is_absent(path))
            continue;
        if (slash == std::string_view::npos) {
            if (const ListedFile file = describe_file(path); file.size > 0 || name != job_marker)
                files.push(file);
        } else if (S_ISDIR(status_of(path).st_mode)) {
            add_matches(files, psprintf("%s/", path), pattern.substr(slash + 1));
        }
    }
}

std::span<const ListedFile> matches_of(const char* pattern) {
    Array<ListedFile> files;
    bool is_absolute = *pattern == '/';
    add_matches(files, is_absolute ? "/" : "", pattern + (is_absolute ? 1 : 0));
    if (files.size() > max_files)
        ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
                errmsg("too many files match pattern \"%s\"", pattern));

    std::sort(files.begin(), files.end(),
              [](const ListedFile& a, const ListedFile& b) { return std::strcmp(a.name, b.name) < 0; });
    return files.span();
}

} // namespace

// Passing over what is no regular file could lose rows.
ListedFile describe_file(const char* name) {
    struct stat status = status_of(name);
    if (!S_ISREG(status.st_mode))
        ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
                errmsg(S_ISDIR(status.st_mode) ? "\"%s\" is a directory" : "\"%s\" is not a regular file",
                       printable(name)),
                errhint("A pattern must match regular files only."));
    constexpr int64 nanoseconds = 1'000'000'000;
    return {name, static_cast<uint64>(status.st_size),
            status.st_mtim.tv_sec * nanoseconds + status.st_mtim.tv_nsec, status.st_ino};
}

bool ListedFile::has_changed() const {
    ListedFile now = describe_file(name);
    return now.size != size || now.modified != modified || now.inode != inode;
}

bool is_pattern(const char* name) {
    return has_wildcards(name) && is_absent(name);
}

std::span<const ListedFile> list_files(const char* pattern) {
    const std::span<const ListedFile> files = matches_of(pattern);
    if (files.empty())
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_FILE), errmsg("no file matches pattern \"%s\"", pattern),
                errhint("A pattern names files on the server, which psql's \\copy does not expand."));
    return files;
}

std::span<const ListedFile> list_any_files(const char* name) {
    if (!is_absent(name))
        return {make<ListedFile>(describe_file(name)), 1};
    const std::string_view path = name;
    const std::string_view fixed = path.substr(0, path.rfind('/', path.find_first_of("*?[")) + 1);
    const char* directory = has_wildcards(path) ? unescaped(fixed) : pnstrdup(name, fixed.size());
    // With its final slash, only a directory passes.
    struct stat status {};
    if (!fixed.empty() && stat(directory, &status) != 0)
        ereport(ERROR, errcode_for_file_access(),
                errmsg("could not open directory \"%s\": %m", printable(directory)));
    return has_wildcards(path) ? matches_of(name) : std::span<const ListedFile>();
}

const char* real_path_of(const char* name) {
    std::array<char, PATH_MAX> path;
    if (realpath(name, path.data()) == nullptr)
        ereport(ERROR, errcode_for_file_access(),
                errmsg("could not resolve the path of file \"%s\": %m", printable(name)));
    return pstrdup(path.data());
}

} // namespace parallel_copy
