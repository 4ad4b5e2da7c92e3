// For reports that must read as the server's do.
#pragma once

#include "server/postgres.hpp"

// A count as the server formats it in its messages, so that their translations apply.
#if PG_VERSION_NUM >= 180000
#define COUNT_FORMAT "%" PRIu64
#else
#define COUNT_FORMAT "%llu"
#endif

namespace parallel_copy {

using Count = std::conditional_t<PG_VERSION_NUM >= 180000, uint64_t, unsigned long long>;

[[noreturn]] void raise_bad_format(const char* message, const char* hint = nullptr);

// Whether the error is about the format, and has this message in any language.
bool says(const ErrorData& error, const char* message);
bool is_open_quote(const ErrorData& error);

} // namespace parallel_copy
