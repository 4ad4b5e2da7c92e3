// The parallel_copy.* settings.
#pragma once

#include "server/postgres.hpp"

#include "pure/scan/kernel.hpp"

namespace parallel_copy {

enum FallbackAction : int { fallback_silent, fallback_notice, fallback_error };

// Part of the interface in preload/interface.hpp.
struct Settings {
    static constexpr int max_workers = 1024;

    int default_workers = 0;
    int min_input_size = 1024 * 1024;
    int chunk_size = 256 * 1024;
    int on_fallback = fallback_notice;
    int cache_limit = 512 * 1024 * 1024 / BLCKSZ; // In blocks.
    int log_min_duration = -1;                    // In milliseconds.
    int chosen_kernel = static_cast<int>(Kernel::automatic);
    bool has_called_setseed = false; // No setting, but as much a part of the connection.

    Kernel kernel() const { return static_cast<Kernel>(chosen_kernel); }
};

// Call once, from _PG_init.
void define_settings();
const Settings& current_settings();

} // namespace parallel_copy
