// Makes new connections load the library for as long as their database has the extension.
#pragma once

namespace parallel_copy {

// Watches for the extension being dropped, to undo what creating it changed. Call once, from _PG_init.
void install_activation_hooks();

} // namespace parallel_copy
