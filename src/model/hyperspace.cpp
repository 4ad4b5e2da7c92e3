#include "model/hyperspace.hpp"

extern "C" {
#include "access/sysattr.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_type.h"
#include "common/int.h"
#include "optimizer/optimizer.h"
#include "utils/date.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"
}

namespace parallel_copy {
namespace {

// TimescaleDB counts microseconds from 1970, and so ends that much earlier than the server.
constexpr int64 epoch_difference = int64{POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE} * USECS_PER_DAY;

std::optional<int64> coordinate_of_time(Timestamp time) {
    if (time < MIN_TIMESTAMP || time >= END_TIMESTAMP - epoch_difference)
        return std::nullopt;
    return time + epoch_difference;
}

} // namespace

std::optional<Hyperspace::Extent> Hyperspace::extent_around(const Dimension& dimension,
                                                            int64 coordinate) const {
    const int64 interval = dimension.interval;
    if (coordinate < INT64_MIN + interval || coordinate >= INT64_MAX - interval)
        return std::nullopt;
    const int64 past_start = coordinate % interval;
    Extent extent{std::min(coordinate - past_start - (past_start < 0 ? interval : 0), dimension.last_start)};
    extent.high = extent.low == dimension.last_start ? INT32_MAX : extent.low + interval - 1;

    const std::span<const int64> own =
        cuts.subspan(dimension.cuts.first, dimension.cuts.end - dimension.cuts.first);
    const auto above = std::ranges::upper_bound(own, coordinate);
    if (above != own.begin())
        extent.low = std::max(extent.low, above[-1]);
    if (above != own.end())
        extent.high = std::min(extent.high, *above - 1);
    return extent;
}

bool Hyperspace::is_bound(const ConstrCheck& check, Relation chunk, Relation hypertable) const {
    constexpr std::string_view prefix = "constraint_";
    const std::string_view name = check.ccname;
    if (!name.starts_with(prefix) ||
        name.find_first_not_of("0123456789", prefix.size()) != std::string_view::npos ||
        OidIsValid(get_relation_constraint_oid(RelationGetRelid(hypertable), check.ccname, true)))
        return false;
    Bitmapset* columns = nullptr;
    pull_varattnos(static_cast<Node*>(stringToNode(check.ccbin)), 1, &columns);
    int member = 0;
    if (!bms_get_singleton_member(columns, &member) || member + FirstLowInvalidHeapAttributeNumber <= 0)
        return false;
    Form_pg_attribute column =
        TupleDescAttr(RelationGetDescr(chunk), member + FirstLowInvalidHeapAttributeNumber - 1);
    return has_dimension(get_attnum(RelationGetRelid(hypertable), NameStr(column->attname)));
}

Point Hyperspace::far_corner(const Point& corner) const {
    Point far{};
    for (std::size_t i = 0; i < dimensions.size(); i++)
        far[i] = extent_around(dimensions[i], corner[i]).value_or(Extent{0, INT64_MAX}).high;
    return far;
}

bool is_time_type(Oid type) {
    return type == TIMESTAMPTZOID || type == TIMESTAMPOID || type == DATEOID || type == INT8OID ||
           type == INT4OID || type == INT2OID;
}

CellLocator::CellLocator(const Hyperspace& space)
    : space_(space), axes_(make_span<Axis>(space.dimensions.size())) {
    for (std::size_t i = 0; i < axes_.size(); i++) {
        axes_[i] = {.dimension = &space.dimensions[i], .extent = nowhere};
        if (OidIsValid(space.dimensions[i].hash_function))
            fmgr_info(space.dimensions[i].hash_function, &axes_[i].hash);
    }
}

inline std::optional<int64> CellLocator::coordinate_of(Axis& axis, Datum value, bool is_null) {
    const Dimension& dimension = *axis.dimension;
    if (OidIsValid(dimension.hash_function))
        return is_null ? 0
                       : DatumGetInt32(FunctionCall1Coll(&axis.hash, dimension.collation, value)) & INT32_MAX;
    if (is_null)
        return std::nullopt;
    switch (dimension.type) {
    case INT2OID:
        return DatumGetInt16(value);
    case INT4OID:
        return DatumGetInt32(value);
    case INT8OID:
        return DatumGetInt64(value);
    case DATEOID: {
        Timestamp time = 0;
        return pg_mul_s64_overflow(DatumGetDateADT(value), USECS_PER_DAY, &time) ? std::nullopt
                                                                                 : coordinate_of_time(time);
    }
    default:
        return coordinate_of_time(DatumGetTimestamp(value));
    }
}

bool CellLocator::move(std::size_t axis, int64 coordinate) {
    const std::optional<Hyperspace::Extent> extent = space_.extent_around(*axes_[axis].dimension, coordinate);
    if (!extent)
        return false;
    axes_[axis].extent = *extent;
    corner_[axis] = extent->low;
    has_moved_ = true;
    return true;
}

bool CellLocator::locate(const TupleTableSlot& row) {
    has_moved_ = false;
    for (std::size_t i = 0; i < axes_.size(); i++) {
        Axis& axis = axes_[i];
        const int column = axis.dimension->attribute - 1;
        const std::optional<int64> at = coordinate_of(axis, row.tts_values[column], row.tts_isnull[column]);
        if (unlikely(!at) || ((*at < axis.extent.low || *at > axis.extent.high) && !move(i, *at))) {
            forget();
            return false;
        }
    }
    return true;
}

AttrNumber CellLocator::null_time_of(const TupleTableSlot& row) const {
    for (const Dimension& dimension : space_.dimensions) {
        if (!OidIsValid(dimension.hash_function) && row.tts_isnull[dimension.attribute - 1])
            return dimension.attribute;
    }
    return InvalidAttrNumber;
}

} // namespace parallel_copy
