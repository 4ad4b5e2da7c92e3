// Chooses the input's values, and plants faults among them.
#include "rows.hpp"

#include "values.hpp"

namespace differential {
namespace {

Cell value(std::string text) {
    return {Cell::Kind::value, std::move(text)};
}

Cell payload(Draft& draft, const Syntax& syntax, const Column& column, int unusual_percent) {
    Random& random = draft.random;
    if (column.largest_value > 0 && random.percent(draft.row_count > 100 ? 2 : 35)) {
        const std::size_t size = column.largest_value - random.below(column.largest_value * 3 / 4);
        return value(large_value(random, column.type, *syntax.encoding, size));
    }
    if (random.percent(unusual_percent))
        return value(random.pick(column.type.unusual));
    return value(usual_value(random, column.type, *syntax.encoding));
}

bool is_key(const Column& column) {
    return column.role != Role::payload && column.role != Role::counter;
}

void plant_doubtful_value(Draft& draft, Row& row) {
    Random& random = draft.random;
    std::size_t field = random.below(row.size());
    // Any string is valid for an unlimited type, so look once more.
    if (draft.copied[field].type.family == Family::string)
        field = random.below(row.size());
    const Type& type = draft.copied[field].type;
    if (draft.result.binary && random.percent(70))
        row[field] = {Cell::Kind::raw_binary, random.pick(type.odd_binary)};
    else
        row[field] = value(doubtful_value(random, type, *draft.syntax.encoding));
}

void plant_null(Draft& draft, Row& row) {
    const Cell::Kind kind =
        draft.syntax.default_marker && draft.random.percent(30) ? Cell::Kind::use_default : Cell::Kind::null;
    for (Cell& cell : row)
        if (draft.random.percent(50))
            cell = {kind, ""};
}

void plant_duplicate(Draft& draft, Row& row) {
    Random& random = draft.random;
    const Row original = random.pick(draft.rows);
    // The rows that the table may already hold have the keys after the input's.
    const bool of_existing_row = random.percent(15);
    for (std::size_t field = 0; field < row.size(); ++field) {
        const Column& column = draft.copied[field];
        if (of_existing_row && column.role == Role::distinct)
            row[field] = value(distinct_value(column.type, draft.key_of_row(draft.row_count)));
        else if (is_key(column) && random.percent(90))
            row[field] = original[field];
    }
}

// A key outside every check, partition and referenced table.
void plant_stray_key(Draft& draft, Row& row) {
    for (std::size_t field = 0; field < row.size(); ++field) {
        const Column& column = draft.copied[field];
        if (column.name == "id" && draft.random.percent(40))
            row[field] = value(std::to_string(-draft.random.between(1, 1000)));
        else if (column.role == Role::reference && draft.random.percent(70))
            row[field] = value(std::to_string(key_limit + draft.random.between(1, 1000)));
        else if (column.role == Role::group && draft.random.percent(80))
            row[field] = value(std::to_string(draft.random.between(97, 99)));
    }
}

void plant_faults(Draft& draft) {
    Random& random = draft.random;
    using Plant = void (*)(Draft&, Row&);
    std::vector<Plant> plants = {plant_doubtful_value, plant_doubtful_value, plant_null};
    if (draft.defines("UNIQUE") || draft.defines("PRIMARY KEY") || draft.defines("EXCLUDE"))
        plants.insert(plants.end(), 6, plant_duplicate);
    if (draft.has_keys())
        plants.insert(plants.end(), draft.defines("FOREIGN KEY") ? 5 : 2, plant_stray_key);
    // Several faults show whether the earliest is the one reported.
    Plant plant = random.pick(plants);
    for (int count = random.pick({1, 1, 2, 3, 6}); count > 0; --count) {
        plant(draft, draft.rows[random.below(draft.rows.size())]);
        if (random.percent(50))
            plant = random.pick(plants);
    }
}

void plant_huge_value(Draft& draft) {
    Random& random = draft.random;
    for (std::size_t field = 0; field < draft.copied.size(); ++field) {
        const Column& column = draft.copied[field];
        if (column.largest_value > 0) {
            const std::size_t size = random.between(300000, 6000000);
            Row& row = draft.rows[random.below(draft.rows.size())];
            row[field] = value(large_value(random, column.type, *draft.syntax.encoding, size));
            return;
        }
    }
}

} // namespace

std::vector<Row> good_rows(Draft& draft, const Syntax& syntax, std::size_t first, std::size_t count) {
    Random& random = draft.random;
    const int unusual_percent = random.pick({0, 3, 20, 60});
    const std::size_t group_run = random.pick({0, 0, 3, 40});
    const auto good_cell = [&](const Column& column, std::size_t row) -> Cell {
        if (random.percent(column.null_percent))
            return {Cell::Kind::null, ""};
        if (syntax.default_marker && !column.default_clause.empty() && random.percent(40))
            return {Cell::Kind::use_default, ""};
        switch (column.role) {
        case Role::distinct:
        case Role::counter:
            return value(distinct_value(column.type, draft.key_of_row(row)));
        case Role::group:
            return value(std::to_string(group_run == 0 ? random.below(10) : row / group_run % 10));
        case Role::subgroup:
            return value(std::to_string(random.below(3)));
        case Role::reference:
            return value(std::to_string(draft.key_of_row(first + random.below(count))));
        default:
            return payload(draft, syntax, column, unusual_percent);
        }
    };
    std::vector<Row> rows(count);
    for (std::size_t i = 0; i < count; ++i)
        for (const Column& column : draft.copied)
            rows[i].push_back(good_cell(column, first + i));
    return rows;
}

void choose_rows(Draft& draft) {
    Random& random = draft.random;
    draft.rows = good_rows(draft, draft.syntax, 0, draft.row_count);
    if (draft.rows.empty() || draft.copied.empty())
        return;
    if (!draft.has_plain_storage && random.percent(3))
        plant_huge_value(draft);
    if (draft.result.skips_bad_values) {
        const int bad_percent = random.pick({2, 15, 60});
        for (Row& row : draft.rows)
            if (random.percent(bad_percent))
                plant_doubtful_value(draft, row);
    }
    draft.has_planted_faults = draft.wants_failure && random.percent(draft.has_keys() ? 75 : 50);
    if (draft.has_planted_faults)
        plant_faults(draft);
}

} // namespace differential
