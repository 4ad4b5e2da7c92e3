#include "plan/hypertable.hpp"

#include "plan/chunk_provider.hpp"
#include "server/catalog_scan.hpp"
#include "server/session_settings.hpp"

extern "C" {
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"
}

namespace parallel_copy {
namespace {

constexpr const char* catalog = "_timescaledb_catalog";
constexpr const char* inserts_itself = "TimescaleDB inserts the rows.";

// Returns 0 for anything but a release of version 2.
int installed_release(const char*& version) {
    scan_catalog("pg_catalog", "pg_extension", {"extname", "extversion"}, [&](CatalogRow row) {
        if (name_in(row[0]) == "timescaledb")
            version = TextDatumGetCString(row[1].value);
    });
    const std::string_view text = version;
    if (!text.starts_with("2.") || text.find_first_not_of("0123456789.") != std::string_view::npos)
        return 0;
    return static_cast<int>(std::strtol(version + 2, nullptr, 10));
}

// The columns are those that read_dimensions() lists.
std::optional<Dimension> dimension_in(CatalogRow row, Relation table) {
    const AttrNumber attribute = get_attnum(RelationGetRelid(table), name_in(row[2]).data());
    if (attribute <= 0)
        return std::nullopt;
    const FormData_pg_attribute& column = *TupleDescAttr(RelationGetDescr(table), attribute - 1);
    Dimension dimension{attribute, column.atttypid, column.attcollation};
    if (!row[3].isnull) {
        dimension.interval = DatumGetInt64(row[3].value);
        dimension.last_start = INT64_MAX;
        return row[6].isnull && is_time_type(dimension.type) ? std::optional(dimension) : std::nullopt;
    }
    const int slices = DatumGetInt16(row[4].value);
    dimension.hash_function = lookup_type_cache(dimension.type, TYPECACHE_HASH_PROC)->hash_proc;
    if (slices <= 0 || name_in(row[5]) != "_timescaledb_functions" ||
        name_in(row[6]) != "get_partition_hash" || !OidIsValid(dimension.hash_function))
        return std::nullopt;
    dimension.interval = INT32_MAX / slices;
    dimension.last_start = dimension.interval * (slices - 1);
    return dimension;
}

} // namespace

Hypertable::Hypertable(Relation table) : table_(table) {
    const char* version = "";
    release_ = installed_release(version);
    if (!ChunkProvider::knows(release_))
        obstacle = {psprintf("the chunks of TimescaleDB %s are not known to parallel_copy", version),
                    inserts_itself};
    else
        obstacle = read_catalog();
}

Obstacle Hypertable::read_catalog() {
    constexpr int32 compression_is_enabled = 4;
    constexpr int16 holds_compressed_rows = 2;
    const std::string_view schema = get_namespace_name(RelationGetNamespace(table_));
    bool is_ordinary = false;
    scan_catalog(catalog, "hypertable", {"id", "schema_name", "table_name", "status", "compression_state"},
                 [&](CatalogRow row) {
                     if (name_in(row[1]) != schema || name_in(row[2]) != RelationGetRelationName(table_))
                         return;
                     id_ = DatumGetInt32(row[0].value);
                     is_ordinary = (DatumGetInt32(row[3].value) & ~compression_is_enabled) == 0 &&
                                   DatumGetInt16(row[4].value) != holds_compressed_rows;
                 });
    if (id_ == 0)
        return {"it is a chunk of a hypertable", "Load the hypertable."};
    if (!is_ordinary || setting_is_on("timescaledb.enable_direct_compress_copy"))
        return {"its rows are compressed as they come, or are tiered", inserts_itself};

    bool has_aggregates = false;
    auto compare = [&](CatalogRow row) { has_aggregates |= DatumGetInt32(row[0].value) == id_; };
    if (!scan_catalog(catalog, "continuous_agg", {"raw_hypertable_id"}, compare) || has_aggregates)
        return {"a continuous aggregate must learn of its rows", "Create the aggregate after the load."};
    return read_dimensions();
}

// The coordinates of a point are in the order of the dimensions' ids.
Obstacle Hypertable::read_dimensions() {
    Array<int32> ids;
    Array<Dimension> dimensions;
    bool are_usual = true;
    scan_catalog(catalog, "dimension",
                 {"id", "hypertable_id", "column_name", "interval_length", "num_slices",
                  "partitioning_func_schema", "partitioning_func"},
                 [&](CatalogRow row) {
                     if (DatumGetInt32(row[1].value) != id_)
                         return;
                     const std::optional<Dimension> dimension = dimension_in(row, table_);
                     are_usual &= dimension.has_value();
                     ids.push(DatumGetInt32(row[0].value));
                     dimensions.push(dimension.value_or(Dimension{}));
                     for (std::size_t i = ids.size() - 1; i > 0 && ids[i - 1] > ids[i]; i--) {
                         std::swap(ids[i - 1], ids[i]);
                         std::swap(dimensions[i - 1], dimensions[i]);
                     }
                 });
    if (!are_usual || dimensions.empty() || dimensions.size() > max_dimensions)
        return {"its dimensions are more, or other, than times, integers and hashes", inserts_itself};
    read_cuts(dimensions.span(), ids.span());
    space_.dimensions = dimensions.span();
    return {};
}

// Chunks end off the grid where its interval or its number of slices has been changed.
void Hypertable::read_cuts(std::span<Dimension> dimensions, std::span<const int32> ids) {
    Array<int64> cuts;
    for (std::size_t i = 0; i < dimensions.size(); i++) {
        Dimension& dimension = dimensions[i];
        dimension.cuts.first = cuts.size();
        scan_catalog(
            catalog, "dimension_slice", {"dimension_id", "range_start", "range_end"}, [&](CatalogRow row) {
                for (const NullableDatum& end : row.subspan(1)) {
                    const int64 cut = DatumGetInt64(end.value);
                    if (DatumGetInt32(row[0].value) == ids[i] && cut != INT64_MIN && cut != INT64_MAX &&
                        (cut % dimension.interval != 0 || cut > dimension.last_start))
                        cuts.push(cut);
                }
            });
        std::sort(cuts.begin() + dimension.cuts.first, cuts.end());
        cuts.resize(std::unique(cuts.begin() + dimension.cuts.first, cuts.end()) - cuts.begin());
        dimension.cuts.end = cuts.size();
    }
    space_.cuts = cuts.span();
}

void Hypertable::provide_chunks(std::span<const Point> corners) {
    ChunkProvider chunks(release_, id_, space_.dimensions.size());
    // Our lock does not keep others from adding a dimension or an aggregate. The library has read its copy.
    const Hypertable now(table_);
    obstacle = now.obstacle;
    if (!obstacle && now.space_.dimensions.size() != space_.dimensions.size())
        obstacle = {"it got another dimension during the load", inserts_itself};
    if (obstacle)
        return;

    const std::span<Cell> cells = make_span<Cell>(corners.size());
    // Those that exist come first, as an obstacle is likely to be among them.
    for (const bool creates : {false, true}) {
        for (std::size_t i = 0; i < cells.size(); i++) {
            CHECK_FOR_INTERRUPTS();
            if (OidIsValid(cells[i].leaf))
                continue;
            cells[i] = {corners[i], chunks.find(corners[i])};
            if (!OidIsValid(cells[i].leaf) && !creates)
                continue;
            if (!OidIsValid(cells[i].leaf))
                cells[i].leaf = chunks.create(corners[i]);
            if (!chunks.lock_if_ordinary(cells[i].leaf)) {
                obstacle = {"some rows belong to a chunk that is compressed, frozen or tiered",
                            "Decompress the chunk before the load."};
                return;
            }
            // Another session may have changed the grid since we read it.
            if (chunks.find(space_.far_corner(corners[i])) != cells[i].leaf) {
                obstacle = {"a chunk does not end where its dimensions say", inserts_itself};
                return;
            }
        }
    }
    space_.cells = cells;
    has_provided_chunks_ = true;
}

} // namespace parallel_copy
