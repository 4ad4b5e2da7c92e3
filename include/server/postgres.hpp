// The first include of every file in the server layer.
//
// ereport() jumps over C++ frames, so this layer keeps only trivially destructible objects, and its memory
// belongs to memory contexts.
#pragma once

// The standard headers come first: the server's port.h redefines names that they declare.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <bitset>
#include <cinttypes>
#include <cstring>
#include <functional>
#include <new>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

extern "C" {
#include "postgres.h"

#include "access/htup_details.h"
#include "executor/executor.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "nodes/execnodes.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif
}

#if PG_VERSION_NUM < 150000 || PG_VERSION_NUM >= 190000
#error "parallel_copy supports PostgreSQL 15 to 18"
#endif

static_assert(std::endian::native == std::endian::little && sizeof(Datum) == 8 && MAXIMUM_ALIGNOF == 8,
              "tuples are formed for 64-bit little-endian machines");

#define PARALLEL_COPY_EXPORT extern "C" __attribute__((visibility("default")))

// Begins the definition of a function that SQL can call.
#define PARALLEL_COPY_FUNCTION(name)                                                                         \
    _Pragma("GCC visibility push(default)") extern "C" {                                                     \
        PG_FUNCTION_INFO_V1(name);                                                                           \
    }                                                                                                        \
    _Pragma("GCC visibility pop") Datum name([[maybe_unused]] FunctionCallInfo call)
