#include "plan/chunk_provider.hpp"

#include "server/timescaledb.hpp"

extern "C" {
#include "access/xact.h"
#include "storage/lmgr.h"
#include "utils/lsyscache.h"
}

namespace parallel_copy {
namespace {

// The releases from which the two functions have other parameters.
constexpr int without_found = 21;
constexpr int with_lock_mode = 23;

template <class Result, class... Arguments>
Result call(const char* name, Arguments... arguments) {
    auto* function = find_symbol<Result(Arguments...)>(name);
    if (function == nullptr)
        elog(ERROR, "the library of TimescaleDB lacks function \"%s\"", name);
    return function(arguments...);
}

} // namespace

ChunkProvider::ChunkProvider(int release, int32 hypertable_id, std::size_t dimensions)
    : release_(release), dimensions_(dimensions),
      hypertable_(call<TheirHypertable*>("ts_hypertable_get_by_id", hypertable_id)) {
    if (hypertable_ == nullptr)
        elog(ERROR, "TimescaleDB has no hypertable %d", hypertable_id);
}

template <class Lookup>
Oid ChunkProvider::ask(const Point& point, Lookup lookup) const {
    MemoryContext outer = MemoryContextSwitchTo(scratch_);
    const TheirPoint theirs{dimensions_, dimensions_, point};
    const TheirChunk* chunk = lookup(&theirs);
    CommandCounterIncrement();
    const Oid relation = chunk != nullptr ? call<Oid>("ts_chunk_get_relid", chunk->id, true) : InvalidOid;
    MemoryContextSwitchTo(outer);
    MemoryContextReset(scratch_);
    return relation;
}

Oid ChunkProvider::find(const Point& point) const {
    constexpr const char* name = "ts_hypertable_find_chunk_for_point";
    return ask(point, [&](const TheirPoint* theirs) {
        return release_ >= with_lock_mode ? call<TheirChunk*>(name, hypertable_, theirs, RowExclusiveLock)
                                          : call<TheirChunk*>(name, hypertable_, theirs);
    });
}

Oid ChunkProvider::create(const Point& point) const {
    constexpr const char* name = "ts_hypertable_create_chunk_for_point";
    return ask(point, [&](const TheirPoint* theirs) {
        bool was_found = false;
        return release_ >= with_lock_mode  ? call<TheirChunk*>(name, hypertable_, theirs, RowExclusiveLock)
               : release_ >= without_found ? call<TheirChunk*>(name, hypertable_, theirs)
                                           : call<TheirChunk*>(name, hypertable_, theirs, &was_found);
    });
}

// The lock keeps compression out, so the status is read after it.
bool ChunkProvider::lock_if_ordinary(Oid chunk) const {
    if (!OidIsValid(chunk))
        return false;
    LockRelationOid(chunk, RowExclusiveLock);
    if (get_rel_relkind(chunk) != RELKIND_RELATION)
        return false;
    MemoryContext outer = MemoryContextSwitchTo(scratch_);
    const TheirChunk* theirs = call<TheirChunk*>("ts_chunk_get_by_relid", chunk, false);
    const bool is_ordinary = theirs != nullptr && !call<bool>("ts_chunk_is_compressed", theirs) &&
                             !call<bool>("ts_chunk_is_frozen", theirs);
    MemoryContextSwitchTo(outer);
    return is_ordinary;
}

} // namespace parallel_copy
