// Reading a table's triggers.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "catalog/pg_trigger.h"
#include "commands/trigger.h"
}

namespace parallel_copy {

// The descriptor of a table without triggers is null.
inline std::span<Trigger> triggers_in(const TriggerDesc* table) {
    return table == nullptr ? std::span<Trigger>() : std::span(table->triggers, table->numtriggers);
}

inline bool has_before_row_triggers(const TriggerDesc* table) {
    return table != nullptr && table->trig_insert_before_row;
}

inline bool has_instead_triggers(const TriggerDesc* table) {
    return table != nullptr && table->trig_insert_instead_row;
}

inline bool has_transition_table(const TriggerDesc* table) {
    return table != nullptr && table->trig_insert_new_table;
}

inline bool is_enabled(const Trigger& trigger) {
    bool replica = SessionReplicationRole == SESSION_REPLICATION_ROLE_REPLICA;
    return trigger.tgenabled == TRIGGER_FIRES_ALWAYS ||
           trigger.tgenabled == (replica ? TRIGGER_FIRES_ON_REPLICA : TRIGGER_FIRES_ON_ORIGIN);
}

// Whether the trigger is enabled, and fires at that time for each row.
inline bool fires_for_each_row(const Trigger& trigger, int timing, int event = TRIGGER_TYPE_INSERT) {
    return is_enabled(trigger) && TRIGGER_TYPE_MATCHES(trigger.tgtype, TRIGGER_TYPE_ROW, timing, event);
}

} // namespace parallel_copy
