#include "format/new_columns.hpp"

#include "pure/sniff/names.hpp"

extern "C" {
#include "access/htup_details.h"
#include "catalog/pg_type.h"
}

namespace parallel_copy {

namespace {

// Also finds a name that is too long to be matched.
int find_exactly(std::string_view name, Columns columns) {
    const auto same = std::ranges::find(columns, name, &TargetColumn::name);
    return same != columns.end() ? static_cast<int>(same - columns.begin()) : sniff::no_column;
}

// "Price %" is not "Price". The load would also prefer a closer column, should a later file add one.
void match_but_for_case(sniff::Names names, Columns columns, std::span<int> found) {
    const sniff::ColumnNames known(columns);
    for (std::size_t i = 0; i < names.size(); i++) {
        const sniff::ColumnNames::Match match = known.match_alone(names[i]);
        if (match.column >= 0 && match.looseness == 0)
            found[i] = match.column;
        else
            found[i] = find_exactly(names[i], columns);
    }
}

} // namespace

std::span<const std::size_t> NewColumns::find_or_add(std::span<const std::string_view> names) {
    Array<TargetColumn> known;
    for (const NewColumn& column : columns_)
        known.push({column.name});
    const std::span<int> found = make_span<int>(names.size());
    match_but_for_case(names, known.span(), found);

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
