#include "format/new_columns.hpp"

#include "pure/sniff/names.hpp"

extern "C" {
#include "access/htup_details.h"
#include "catalog/pg_type.h"
}

namespace parallel_copy {

std::span<const std::size_t> NewColumns::find_or_add(std::span<const std::string_view> names) {
    Array<TargetColumn> known;
    for (const NewColumn& column : columns_)
        known.push({column.name});
    const std::span<int> found = make_span<int>(names.size());
    sniff::match_names(names, known.span(), found);

    const std::span<std::size_t> numbers = make_span<std::size_t>(names.size());
    for (std::size_t i = 0; i < names.size(); i++)
        numbers[i] = found[i] >= 0 ? found[i] : add(names[i]);
    return numbers;
}

std::size_t NewColumns::add(std::string_view name) {
    if (columns_.size() == MaxHeapAttributeNumber)
        ereport(
            ERROR, errcode(ERRCODE_TOO_MANY_COLUMNS),
            errmsg("the input has more than the %d columns that a table can have", MaxHeapAttributeNumber));
    MemoryContext outer = MemoryContextSwitchTo(memory_);
    columns_.push({pnstrdup(name.data(), name.size()), InvalidOid});
    MemoryContextSwitchTo(outer);
    return columns_.size() - 1;
}

// Integers get room for those of later loads.
Oid type_for(infer::Type type) {
    using enum infer::Type;
    switch (type) {
    case boolean:
        return BOOLOID;
    case integer:
        return INT8OID;
    case number:
    case comma_number:
    case either_number:
        return NUMERICOID;
    case date:
        return DATEOID;
    case timestamp:
        return TIMESTAMPOID;
    case zoned_timestamp:
        return TIMESTAMPTZOID;
    case time:
        return TIMEOID;
    case uuid:
        return UUIDOID;
    case document:
        return JSONBOID;
    default:
        return TEXTOID;
    }
}

infer::Conventions conventions_of(const SurveyContext& context) {
    const ReadingOptions& given = context.given;
    return {.separators = context.plan.spelling.separators,
            .formatted_numbers = given.formatted_numbers.value_or(false),
            .is_guessed = context.detects_dialect,
            .date_format = DateTemplate(given.date_format),
            .timestamp_format = DateTemplate(given.timestamp_format)};
}

} // namespace parallel_copy
