#include "model/reject_share.hpp"

namespace parallel_copy {
namespace {

uint64 scaled(uint64 count, uint64 factor, uint64 divisor) {
    return static_cast<uint64>(std::min<uint128>(uint128{count} * factor / divisor, INT64_MAX));
}

// Of a row that is not rejected. Each field takes at least its delimiter, line end or length.
uint64 least_row_size(const InputPlan& plan) {
    if (plan.dialect.format == FormatId::json || plan.may_skip_lines() || plan.tolerance.pad_missing_fields)
        return 1;
    uint64 least = UINT64_MAX;
    for (const PlanRange& range : plan.file_fields) {
        const auto fields = plan.fields.subspan(range.first, range.end - range.first);
        least = std::min<uint64>(least, std::ranges::count_if(fields, [](const FieldPlan& field) {
                                     return field.attribute != InvalidAttrNumber;
                                 }));
    }
    return std::max<uint64>(least, 1);
}

} // namespace

std::optional<RejectShare> RejectShare::parse(std::string_view text) {
    if (!text.ends_with('%'))
        return std::nullopt;
    const std::string_view number = text.substr(0, text.size() - 1);
    uint64 parts = 0;
    uint64 unit = parts_in_percent;
    bool is_fraction = false;
    for (char byte : number) {
        if (byte == '.' && !std::exchange(is_fraction, true))
            continue;
        unit /= is_fraction ? 10 : 1;
        if (byte < '0' || byte > '9' || unit == 0)
            return std::nullopt;
        parts = parts * (is_fraction ? 1 : 10) + (byte - '0') * unit;
        if (parts > whole)
            return std::nullopt;
    }
    if (number.empty() || number == ".")
        return std::nullopt;
    return RejectShare(text.data(), parts);
}

uint64 RejectShare::of_rows(uint64 rows) const {
    return scaled(rows, parts_, whole);
}

std::optional<uint64> RejectShare::ceiling(const InputPlan& plan, std::optional<uint64> plain_size) const {
    if (parts_ == 0)
        return 0;
    if (plan.row_count)
        return of_rows(*plan.row_count);
    // The files of /proc claim to be empty.
    if (!plain_size || *plain_size == 0 || parts_ == whole)
        return std::nullopt;
    // The last row of a file may lack its line end.
    const uint64 most_other_rows = *plain_size / least_row_size(plan) + plan.file_fields.size();
    return scaled(most_other_rows, parts_, whole - parts_);
}

} // namespace parallel_copy
