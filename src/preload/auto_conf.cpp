#include "server/postgres.hpp"

#include "preload/auto_conf.hpp"
#include "preload/names.hpp"

#include <csignal>
#include <unistd.h>

extern "C" {
#include "common/string.h"
#include "lib/stringinfo.h"
#include "storage/fd.h"
#include "storage/lwlock.h"
#include "utils/guc.h"
}

namespace parallel_copy::activation {
namespace {

// Both are in the data directory, where every backend works. Base backups leave out the second.
constexpr const char* file_name = PG_AUTOCONF_FILENAME;
constexpr const char* temporary_name = PG_AUTOCONF_FILENAME ".tmp";

char* included_file() {
    std::array<char, MAXPGPATH> share{};
    get_share_path(my_exec_path, share.data());
    return psprintf("%s/extension/%s.conf", share.data(), extension_name);
}

// Any directory will do, as the file may have come from another installation. An administrator's ALTER SYSTEM
// SET of the same path does not match: it puts the path in double quotes.
bool is_ours(std::string_view line) {
    line = {line.data(), line.find_last_not_of(" \r\n") + 1};
    return (line.starts_with("include_if_exists = '") && line.ends_with("/parallel_copy.conf'")) ||
           line == psprintf("%s = '%s'", local_list, plugin_path);
}

bool warn(const char* verb, const char* name) {
    ereport(WARNING, errcode_for_file_access(), errmsg("could not %s file \"%s\": %m", verb, name));
    return false;
}

// Appends the file's lines, if it exists.
bool read_lines(List*& lines) {
    FILE* file = AllocateFile(file_name, "r");
    if (file == nullptr)
        return errno == ENOENT || warn("open", file_name);
    while (char* line = pg_get_line(file, nullptr))
        lines = lappend(lines, line);
    const bool is_read = ferror(file) == 0 || warn("read", file_name);
    FreeFile(file);
    return is_read;
}

bool replace_file(const char* text) {
    FILE* file = AllocateFile(temporary_name, "w");
    if (file == nullptr)
        return warn("create", temporary_name);
    const bool is_written = (fputs(text, file) >= 0 && fflush(file) == 0) || warn("write", temporary_name);
    const bool is_closed = FreeFile(file) == 0 || warn("close", temporary_name);
    if (is_written && is_closed && durable_rename(temporary_name, file_name, WARNING) == 0)
        return true;
    unlink(temporary_name);
    return false;
}

// The line keeps its place, as the last setting of a parameter wins.
EditResult rewrite(List* lines, Edit edit) {
    const char* ours = edit == Edit::remove ? "" : psprintf("%s\n", include_line());
    StringInfo text = makeStringInfo();
    bool is_found = false;
    bool is_changed = false;
    for (int i = 0; i < list_length(lines); i++) {
        const char* line = static_cast<const char*>(list_nth(lines, i));
        if (is_ours(line)) {
            is_found = true;
            is_changed |= strcmp(line, ours) != 0;
            line = ours;
        }
        appendStringInfoString(text, line);
    }
    if (edit == Edit::add && !is_found) {
        const bool ends_in_line = text->len > 0 && text->data[text->len - 1] != '\n';
        appendStringInfo(text, "%s%s", ends_in_line ? "\n" : "", ours);
        is_changed = true;
    }
    if (!is_changed)
        return EditResult::unchanged;
    return replace_file(text->data) ? EditResult::changed : EditResult::failed;
}

} // namespace

const char* include_line() {
    StringInfo line = makeStringInfo();
    appendStringInfoString(line, "include_if_exists = '");
    for (const char c : std::string_view(included_file())) {
        if (SQL_STR_DOUBLE(c, true))
            appendStringInfoChar(line, c);
        appendStringInfoChar(line, c);
    }
    appendStringInfoChar(line, '\'');
    return line->data;
}

bool has_line() {
    List* lines = NIL;
    read_lines(lines);
    for (int i = 0; i < list_length(lines); i++) {
        if (is_ours(static_cast<const char*>(list_nth(lines, i))))
            return true;
    }
    return false;
}

const char* obstacle_to_editing() {
#if PG_VERSION_NUM >= 170000
    if (!AllowAlterSystem)
        return "The setting allow_alter_system is off.";
#endif
    // Renaming would replace a read-only file too, against the wish of whoever made it so.
    if (access(file_name, W_OK) != 0 && errno != ENOENT)
        return "The file " PG_AUTOCONF_FILENAME " is not writable.";
    return nullptr;
}

const char* missing_file() {
    for (const char* path :
         {included_file(), psprintf("%s/plugins/%s%s", pkglib_path, extension_name, DLSUFFIX)}) {
        if (access(path, R_OK) != 0)
            return path;
    }
    return nullptr;
}

EditResult edit_line(Edit edit) {
    LWLockAcquire(AutoFileLock, LW_EXCLUSIVE);
    List* lines = NIL;
    const EditResult result = read_lines(lines) ? rewrite(lines, edit) : EditResult::failed;
    LWLockRelease(AutoFileLock);
    return result;
}

void reload_configuration() {
    if (IsUnderPostmaster && kill(PostmasterPid, SIGHUP) != 0)
        ereport(WARNING, errcode(ERRCODE_SYSTEM_ERROR),
                errmsg("could not ask the server to reload its configuration: %m"));
}

} // namespace parallel_copy::activation
