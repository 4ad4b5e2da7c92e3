// The library joins local_preload_libraries, through a file that is installed with it and that
// postgresql.auto.conf includes if it exists. So neither WAL, a dump nor a base backup makes a server look
// for a library that it lacks.
//
// Files do not roll back, so they change only as a transaction ends: the line is added just before the commit
// and removed just after it. A crash in between leaves the server active, which harms nobody.
//
// Rejected:
// - A setting of the database is replicated and dumped.
// - Any value of session_preload_libraries would hide the administrator's list, and a role's list would hide
// it.
// - Creating a login event trigger, in 17 and later, blocks logins until its transaction ends. On a standby,
//   logins then fail if the default isolation level is serializable.
#include "server/postgres.hpp"

#include "preload/activation.hpp"
#include "preload/auto_conf.hpp"
#include "preload/names.hpp"
#include "preload/preload_lists.hpp"
#include "preload/schema.hpp"
#include "server/bypass/other_databases.hpp"
#include "server/subtransaction.hpp"

extern "C" {
#include "access/xact.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_database.h"
#include "catalog/pg_extension.h"
#include "catalog/pg_parameter_acl.h"
#include "commands/extension.h"
#include "storage/lock.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/inval.h"
}

namespace parallel_copy::activation {
namespace {

// Something that the transaction has done, unless it was rolled back to a savepoint.
class Deed {
public:
    void record() {
        if (!*this)
            first_ = GetCurrentSubTransactionId();
    }
    // Subtransactions are numbered as they begin, so the higher numbers are within the one that ends.
    void roll_back(SubTransactionId aborted) {
        if (first_ >= aborted)
            first_ = InvalidSubTransactionId;
    }
    explicit operator bool() const { return first_ != InvalidSubTransactionId; }

private:
    SubTransactionId first_ = InvalidSubTransactionId;
};

struct Pending {
    Deed activated;
    Deed ran_script;
    Deed removed_database_entry;
    Deed dropped; // The extension, or a database.
    bool unflatten = false;
    bool remove_at_commit = false;
    bool remove_at_abort = false;
};

Pending pending;
object_access_hook_type next_object_access_hook = nullptr;
object_access_hook_type_str next_named_access_hook = nullptr;

// Makes the transactions of all databases take turns, from deciding about the line until they have ended. No
// user can take an advisory lock outside a database, and a standby allows it.
LOCKTAG line_lock() {
    LOCKTAG tag;
    SET_LOCKTAG_ADVISORY(tag, InvalidOid, ExtensionRelationId, 0x70636f70, 0);
    return tag;
}

void lock_line() {
    const LOCKTAG tag = line_lock();
    LockAcquire(&tag, ExclusiveLock, false, false);
    AcceptInvalidationMessages();
}

void report_active(const char* detail) {
    ereport(NOTICE, errmsg("connections to this server now load parallel_copy"), errdetail("%s", detail));
}

// It is a warning if the database's connections did load the library until now.
void report_inactive(const char* reason, const char* hint) {
    ereport(pending.removed_database_entry ? WARNING : NOTICE,
            errmsg("new connections do not load parallel_copy yet"), errdetail("%s", reason),
            errhint("%s", hint));
}

void ask_for_line(const char* reason, const char* line) {
    report_inactive(reason, psprintf("Add this line to the server's configuration, and reload it: %s", line));
}

// The parameter by which the administrator has the server load the library, or null.
const char* preloading_parameter(const char* local_libraries) {
    if (names_library(shared_preload_libraries_string) && names_library(server_list(shared_list)))
        return shared_list;
    if (names_library(server_list(session_list)))
        return session_list;
    return names_library(local_libraries) ? local_list : nullptr;
}

void add_line(bool had_line) {
    if (const char* file = missing_file()) {
        report_inactive(psprintf("The file \"%s\" is missing.", file),
                        "Install parallel_copy again, and run SELECT parallel_copy.activate().");
        return;
    }
    const char* obstacle = obstacle_to_editing();
    const EditResult result = obstacle ? EditResult::unchanged : edit_line(Edit::add);
    if (!had_line && result != EditResult::changed) {
        ask_for_line(obstacle ? obstacle : "The file postgresql.auto.conf could not be written.",
                     include_line());
        return;
    }
    pending.remove_at_abort = !had_line;
    if (result == EditResult::changed || !names_library(local_preload_libraries_string))
        reload_configuration();

    if (reload_would_fail())
        report_inactive("The server's configuration files have errors.",
                        "Correct those that pg_file_settings shows, and reload the configuration.");
    else if (had_line)
        report_active("The file postgresql.auto.conf already includes parallel_copy.conf.");
    else
        report_active(
            "The file postgresql.auto.conf now includes parallel_copy.conf, until the last database "
            "drops the extension. A standby needs its own SELECT parallel_copy.activate().");
    warn_of_overriding_lists(local_list);
}

void activate_server() {
    lock_line();
    const bool had_line = has_line();
    const char* local_libraries = server_list(local_list, had_line ? plugin_path : nullptr);

    if (const char* parameter = preloading_parameter(local_libraries)) {
        // Our line would only hide the administrator's list.
        pending.remove_at_commit = had_line && !is_empty_list(local_libraries) && !obstacle_to_editing();
        report_active(psprintf("Nothing was added, as %s already names it.", parameter));
        if (parameter != shared_list)
            warn_of_overriding_lists(parameter);
    } else if (command_line_list(local_list)) {
        report_inactive("The server's command line sets local_preload_libraries.",
                        "Add parallel_copy to that list, and restart the server.");
    } else if (!is_empty_list(local_libraries)) {
        ask_for_line(
            "The configuration already sets local_preload_libraries, and one list would hide the other.",
            psprintf("%s = %s", local_list,
                     quote_literal_cstr(psprintf("%s, %s", local_libraries, extension_name))));
    } else {
        add_line(had_line);
    }
}

// Trouble in another database must not fail the drop. DROP DATABASE has deleted its files by now.
void consider_deactivating() {
    bool is_unused = false;
    const ErrorData* error = try_in_subtransaction([&] {
        lock_line();
        is_unused = has_line() && !some_database_may_have_extension(extension_name);
    });
    const char* obstacle = error ? error->message : is_unused ? obstacle_to_editing() : nullptr;
    if (obstacle) {
        ereport(NOTICE, errmsg("connections to this server still load parallel_copy"),
                errdetail("%s", obstacle),
                errhint("If no database needs it, take its line out of postgresql.auto.conf, and reload."));
    } else if (is_unused) {
        pending.remove_at_commit = true;
        ereport(NOTICE, errmsg("connections to this server no longer load parallel_copy"));
    }
}

// We do not see a prepared transaction end, so it activates at once and never deactivates. Its row in
// pg_extension keeps others from deactivating, and it needs no lock.
void before_commit(bool is_prepare) {
    if (!pending.activated && !pending.dropped)
        return;
    CommandCounterIncrement();
    if (pending.activated && OidIsValid(get_extension_oid(extension_name, true))) {
        // Others could create in the schema for as long as this transaction lasted.
        if (pending.ran_script)
            refuse_impostors();
        activate_server();
        if (is_prepare) {
            pending = {};
            const LOCKTAG tag = line_lock();
            LockRelease(&tag, ExclusiveLock, false);
        }
    } else if (pending.dropped && !is_prepare) {
        consider_deactivating();
    }
}

void after_transaction(bool is_committed) {
    const Pending ended = std::exchange(pending, {});
    if (is_committed ? ended.remove_at_commit : ended.remove_at_abort) {
        if (edit_line(Edit::remove) == EditResult::changed)
            reload_configuration();
    } else if (ended.unflatten && !obstacle_to_editing() && !missing_file()) {
        edit_line(Edit::unflatten);
    }
}

void on_transaction(XactEvent event, void*) {
    if (event == XACT_EVENT_PRE_COMMIT || event == XACT_EVENT_PRE_PREPARE)
        before_commit(event == XACT_EVENT_PRE_PREPARE);
    else if (event == XACT_EVENT_COMMIT || event == XACT_EVENT_ABORT || event == XACT_EVENT_PREPARE)
        after_transaction(event == XACT_EVENT_COMMIT);
}

void on_subtransaction(SubXactEvent event, SubTransactionId id, SubTransactionId, void*) {
    if (event != SUBXACT_EVENT_ABORT_SUB)
        return;
    for (Deed* deed :
         {&pending.activated, &pending.ran_script, &pending.removed_database_entry, &pending.dropped})
        deed->roll_back(id);
}

void on_object_access(ObjectAccessType access, Oid class_id, Oid object_id, int sub_id, void* argument) {
    if (next_object_access_hook)
        next_object_access_hook(access, class_id, object_id, sub_id, argument);
    if (access != OAT_DROP)
        return;
    if (class_id == DatabaseRelationId) {
        pending.dropped.record();
    } else if (class_id == ExtensionRelationId && object_id == get_extension_oid(extension_name, true)) {
        pending.dropped.record();
        remove_database_entry();
    }
}

void on_named_access(ObjectAccessType access, Oid class_id, const char* name, int sub_id, void* argument) {
    if (next_named_access_hook)
        next_named_access_hook(access, class_id, name, sub_id, argument);
    if (access == OAT_POST_ALTER && class_id == ParameterAclRelationId && sub_id == ACL_ALTER_SYSTEM)
        pending.unflatten = true;
}

void activate() {
    if (!superuser())
        ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
                errmsg("must be superuser to activate parallel_copy"));
    if (creating_extension) {
        claim_schema();
        refuse_impostors();
        pending.ran_script.record();
    }
    if (!XactReadOnly && remove_database_entry())
        pending.removed_database_entry.record();
    pending.activated.record();
}

} // namespace
} // namespace parallel_copy::activation

void parallel_copy::install_activation_hooks() {
    using namespace activation;
    next_object_access_hook = std::exchange(object_access_hook, on_object_access);
    next_named_access_hook = std::exchange(object_access_hook_str, on_named_access);
    RegisterXactCallback(on_transaction, nullptr);
    RegisterSubXactCallback(on_subtransaction, nullptr);

    // ALTER SYSTEM may have run in a connection without the library.
    pending.unflatten = MyBackendType == B_BACKEND && started_with_flattened_line();
}

PARALLEL_COPY_FUNCTION(parallel_copy_activate) {
    parallel_copy::activation::activate();
    PG_RETURN_VOID();
}
