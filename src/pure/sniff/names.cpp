#include "pure/sniff/names.hpp"

#include "pure/base/digits.hpp"
#include "pure/decode/number_forms.hpp"

#include <algorithm>
#include <vector>

#include "pure/base/no_server.hpp"

namespace parallel_copy::sniff {
namespace {

using digits::is_digit;

constexpr std::size_t max_name_size = 256;
// The server cuts a name to so many bytes, or to the last whole character in them.
constexpr std::size_t longest_column_name = 63;
enum Form : std::uint8_t { written, folded, bare, without_unit };

// Latin, Greek and Cyrillic capitals whose small letters take two bytes too. The locale is of no help,
// since a name must match in the same way on every server.
unsigned small_letter(unsigned code) {
    const auto within = [code](unsigned low, unsigned high) { return code >= low && code <= high; };
    if ((within(0xC0, 0xDE) && code != 0xD7) || within(0x391, 0x3AB) || within(0x410, 0x42F))
        return code + 0x20;
    if (within(0x400, 0x40F))
        return code + 0x50;
    if (within(0x100, 0x12F) || within(0x132, 0x137) || within(0x14A, 0x177))
        return code | 1;
    if (within(0x139, 0x148) || within(0x179, 0x17E))
        return code + (code & 1);
    if (code == 0xA0)
        return ' ';
    return code == 0x3C2 ? 0x3C3 : code; // The final sigma has no capital of its own.
}

bool is_capital(char c) {
    return c >= 'A' && c <= 'Z';
}

bool is_in_word(char c) {
    return (c & 0x80) != 0 || is_digit(c) || is_capital(c) || (c >= 'a' && c <= 'z');
}

std::string in_lower_case(std::string_view name) {
    std::string result;
    for (std::size_t i = 0; i < name.size(); ++i) {
        const auto first = static_cast<unsigned char>(name[i]);
        if (first < 0xC2 || first > 0xDF || i + 1 == name.size() || (name[i + 1] & 0xC0) != 0x80) {
            result += static_cast<char>(is_capital(name[i]) ? first + ('a' - 'A') : first);
        } else if (const unsigned code = small_letter((first & 0x1FU) << 6 | (name[++i] & 0x3FU));
                   code < 0x80) {
            result += static_cast<char>(code);
        } else {
            result += {static_cast<char>(0xC0 | code >> 6), static_cast<char>(0x80 | (code & 0x3F))};
        }
    }
    return result;
}

std::string in_form(std::string_view name, std::size_t form) {
    if (form == written)
        return std::string(name);
    name = without_spaces(name);
    if (form == without_unit && (name.ends_with(')') || name.ends_with(']')))
        name = name.substr(0, name.find_last_of("(["));
    std::string lower = in_lower_case(name);
    if (form == folded)
        return lower;
    std::string letters;
    for (std::size_t i = 0; i < lower.size(); ++i) {
        // "1.5" is not "15".
        if (i > 0 && is_digit(lower[i]) && !is_in_word(lower[i - 1]) && !letters.empty() &&
            is_digit(letters.back()))
            letters += '_';
        if (is_in_word(lower[i]))
            letters += lower[i];
    }
    return letters;
}

// For the small letters of Latin-1.
std::string without_accents(std::string_view word) {
    constexpr std::string_view plain = "aaaaaaaceeeeiiiidnooooo/ouuuuypy";
    std::string result;
    for (std::size_t i = 0; i < word.size(); ++i) {
        const bool has_accent = word[i] == '\xC3' && i + 1 < word.size() && (word[i + 1] & 0xE0) == 0xA0;
        result += has_accent ? plain[word[++i] & 0x1F] : word[i];
    }
    return result;
}

// Splits "Order date", "order_date" and "orderDate" alike, and sets numbers apart.
std::vector<std::string> words_of(std::string_view name) {
    std::vector<std::string> words;
    for (std::size_t start = 0, i = 1; start < name.size(); ++i) {
        if (i < name.size() && is_in_word(name[i]) && is_in_word(name[i - 1]) &&
            is_digit(name[i]) == is_digit(name[i - 1]) && (!is_capital(name[i]) || is_capital(name[i - 1])))
            continue;
        if (is_in_word(name[start]))
            words.push_back(without_accents(in_lower_case(name.substr(start, i - start))));
        start = i;
    }
    return words;
}

// As "qty" does "quantity", and "phone" does "telephone".
bool abbreviates(std::string_view part, std::string_view word) {
    if (part.size() >= 3 && word.ends_with(part) && !is_digit(part[0]))
        return true;
    if (part.size() < 2 || is_digit(part[0]) || part[0] != word[0])
        return part == word;
    for (const char c : word)
        part.remove_prefix(part.starts_with(c) ? 1 : 0);
    return part.empty();
}

} // namespace

bool is_unnamed(std::string_view name) {
    return without_spaces(name).empty() || (name.starts_with("Unnamed: ") && is_number(name.substr(9)));
}

ColumnNames::ColumnNames(Columns columns) {
    for (std::size_t form = 0; form < forms_.size(); ++form) {
        for (std::size_t i = 0; i < columns.size(); ++i) {
            const auto [entry, is_new] =
                forms_[form].emplace(in_form(columns[i].name, std::min<std::size_t>(form, bare)), i);
            entry->second = is_new ? entry->second : several_columns;
        }
        forms_[form].erase("");
    }
}

void ColumnNames::match(Names names, std::span<int> found) const {
    std::ranges::fill(found, no_column);
    for (std::size_t form = 0; form < forms_.size(); ++form) {
        for (std::size_t i = 0; i < names.size() && form == bare; ++i)
            found[i] = found[i] == no_column ? match_cut(names[i]) : found[i];
        // "Price %" is another column than one that is called "Price" outright.
        std::vector<int> taken(found.begin(), form < bare ? found.begin() : found.end());
        std::ranges::sort(taken);
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (found[i] != no_column || names[i].size() > max_name_size)
                continue;
            const auto entry = forms_[form].find(in_form(names[i], form));
            if (entry != forms_[form].end() && !std::ranges::binary_search(taken, entry->second))
                found[i] = entry->second;
        }
    }
}

int ColumnNames::match_cut(std::string_view name) const {
    constexpr std::size_t longest_character = 4;
    for (std::size_t spare = 0; name.size() > longest_column_name && spare < longest_character; ++spare) {
        const auto entry = forms_[written].find(std::string(name.substr(0, longest_column_name - spare)));
        if (entry != forms_[written].end())
            return entry->second;
    }
    return no_column;
}

ColumnNames::Match ColumnNames::match_alone(std::string_view name) const {
    for (std::size_t form = 0; form < forms_.size(); ++form) {
        if (const int column = form == bare ? match_cut(name) : no_column; column != no_column)
            return {column, 1};
        if (name.size() > max_name_size)
            continue;
        if (const auto entry = forms_[form].find(in_form(name, form)); entry != forms_[form].end())
            return {entry->second, form < bare ? 0 : static_cast<int>(form)};
    }
    return {no_column, static_cast<int>(forms_.size())};
}

void match_names(Names names, Columns columns, std::span<int> found) {
    ColumnNames(columns).match(names, found);
}

int resemblance(std::string_view name, std::string_view column) {
    const std::vector<std::string> column_words = words_of(column);
    return static_cast<int>(
        std::ranges::count_if(words_of(name.substr(0, max_name_size)), [&](const std::string& word) {
            return std::ranges::any_of(column_words, [&](const std::string& other) {
                return abbreviates(word, other) || abbreviates(other, word);
            });
        }));
}

int column_pointed_to(std::string_view name, std::size_t position, Columns columns) {
    int best = no_column;
    int most = position < columns.size() ? resemblance(name, columns[position].name) : 0;
    for (std::size_t i = 0; i < columns.size(); ++i) {
        if (const int words = resemblance(name, columns[i].name); words > most) {
            most = words;
            best = static_cast<int>(i);
        }
    }
    return best;
}

} // namespace parallel_copy::sniff
