// The extension pg_parquet, whose hook takes any COPY with FORMAT parquet or a file named like Parquet.
#pragma once

#include "server/postgres.hpp"

#include "server/session_settings.hpp"

extern "C" {
#include "utils/guc.h"
}

namespace parallel_copy::pg_parquet {

// It exists once that extension is loaded.
inline constexpr const char* setting = "pg_parquet.enable_copy_hooks";

inline bool is_enabled() {
    return setting_is_on(setting);
}

// A codec's suffix or the query of a URL may follow.
inline bool may_claim_file(const CopyStmt& statement) {
    return statement.filename != nullptr && std::strstr(statement.filename, ".parquet") != nullptr &&
           is_enabled();
}

// Until the current subtransaction ends.
inline void disable() {
    if (is_enabled())
        set_config_option(setting, "off", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
}

} // namespace parallel_copy::pg_parquet
