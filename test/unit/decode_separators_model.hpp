// What standardise_number() must do, said by cutting the field into pieces.
#pragma once

#include "pure/decode/separators.hpp"

#include "padded.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace parallel_copy::separators_model {

inline Separators separators_of(char decimal, std::string_view thousands) {
    Separators separators{.decimal = decimal, .thousands_size = static_cast<std::uint8_t>(thousands.size())};
    std::copy(thousands.begin(), thousands.end(), separators.thousands_bytes.begin());
    return separators;
}

inline const std::array<Separators, 6> all_separators = {
    separators_of(',', ""),  separators_of(',', "."), separators_of('.', ","),
    separators_of(',', " "), separators_of('.', "'"), separators_of(',', "\u202F")};

inline std::optional<std::string> actual(std::string_view field, const Separators& separators,
                                         char padding = '.') {
    const Padded in(field, {&padding, 1});
    Padded out(std::string(field.size(), '?'));
    const std::size_t size = standardise_number(in.data(), field.size(), separators, out.data());
    return size == misplaced_separator ? std::nullopt : std::optional(std::string(out.data(), size));
}

inline bool are_proper_groups(const std::vector<std::string>& groups) {
    const auto has_middles_of = [&groups](std::size_t size) {
        return groups[0].size() <= size &&
               std::all_of(groups.begin() + 1, groups.end() - 1,
                           [size](const std::string& group) { return group.size() == size; });
    };
    return groups.size() == 1 || (!groups[0].empty() && groups[0][0] != '0' && groups.back().size() == 3 &&
                                  (has_middles_of(3) || has_middles_of(2)));
}

inline std::optional<std::string> expected(std::string field, const Separators& separators) {
    constexpr const char* spaces = " \t\n\v\f\r";
    const auto take = [&field](std::size_t size) {
        std::string start = field.substr(0, size);
        field.erase(0, size);
        return start;
    };
    const std::string_view mark = separators.thousands();
    std::string result = take(field.find_first_not_of(spaces));
    const std::string tail = field.substr(field.find_last_not_of(spaces) + 1);
    field.resize(field.size() - tail.size());
    result += take(field.starts_with('-') || field.starts_with('+') ? 1 : 0);

    std::vector<std::string> groups;
    do {
        take(groups.empty() ? 0 : mark.size());
        result += groups.emplace_back(take(field.find_first_not_of("0123456789")));
    } while (!mark.empty() && field.starts_with(mark));

    if (!are_proper_groups(groups) || (!mark.empty() && field.find(mark) != std::string::npos) ||
        (separators.decimal != '.' && field.find('.') != std::string::npos))
        return std::nullopt;
    std::replace(field.begin(), field.end(), separators.decimal, '.');
    return result + field + tail;
}

} // namespace parallel_copy::separators_model
