// The parallel_copy.* settings.
#pragma once

#include "pure/scan/kernel.hpp"

namespace parallel_copy::settings {

enum FallbackAction : int { fallback_silent, fallback_notice, fallback_error };

inline constexpr int max_workers = 1024;

extern int default_workers;
extern int min_input_size;
extern int chunk_size;
extern int on_fallback;
extern int cache_limit; // In blocks.

Kernel kernel();

void define();

} // namespace parallel_copy::settings
