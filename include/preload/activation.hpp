// Makes new connections load the library for as long as some database of the server has the extension.
#pragma once

namespace parallel_copy {

// Watches for the end of transactions, for drops, and for ALTER SYSTEM. Call once, from _PG_init.
void install_activation_hooks();

} // namespace parallel_copy
