// Our line in postgresql.auto.conf, which includes parallel_copy.conf if that exists. ALTER SYSTEM flattens
// it into the setting that it includes, and both forms count as ours.
//
// Failures are warnings, so that this can run once a transaction has ended.
#pragma once

namespace parallel_copy::activation {

const char* include_line();
bool has_line();

// Why the line may not be added or removed, as a sentence, or null.
const char* obstacle_to_editing();
// An installed file that the line needs and that is missing, or null.
const char* missing_file();

enum class Edit { add, remove, unflatten };
enum class EditResult { changed, unchanged, failed };

EditResult edit_line(Edit edit);

// The postmaster acts on the signal before it accepts a connection that was made later.
void reload_configuration();

} // namespace parallel_copy::activation
