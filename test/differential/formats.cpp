#include "formats.hpp"

namespace differential {
namespace {

std::string numeric_escape(Random& random, char character) {
    const auto byte = static_cast<unsigned char>(character);
    if (random.percent(50))
        return {'\\', 'x', hex_digits[byte / 16], hex_digits[byte % 16]};
    return {'\\', hex_digits[byte / 64], hex_digits[byte / 8 % 8], hex_digits[byte % 8]};
}

// `needless_percent` of the characters that could stand bare are escaped too.
std::string escape_text(Random& random, const Syntax& syntax, std::string_view text, int needless_percent) {
    constexpr std::string_view controls = "\b\f\n\r\t\v";
    constexpr std::string_view control_letters = "bfnrtv";
    constexpr std::string_view special_after_backslash = "bfnrtvx01234567.ND";
    std::string field;
    while (!text.empty()) {
        const std::string_view character = text.substr(0, utf8_length(text.front()));
        text.remove_prefix(character.size());
        const char first = character.front();
        const bool must_escape = first == '\\' || first == '\n' || first == '\r' || first == syntax.delimiter;
        const std::size_t control = controls.find(first);
        if (!must_escape && (needless_percent == 0 || !random.percent(needless_percent))) {
            field += character;
        } else if (control != std::string_view::npos && random.percent(70)) {
            field += {'\\', control_letters[control]};
        } else if (special_after_backslash.find(first) == std::string_view::npos && random.percent(70)) {
            field.append("\\").append(character);
        } else {
            for (const char byte : character)
                field += numeric_escape(random, byte);
        }
    }
    return field;
}

std::string quoted(const Syntax& syntax, std::string_view text) {
    std::string field(1, syntax.quote);
    for (const char byte : text) {
        if (byte == syntax.quote || byte == syntax.escape)
            field += syntax.escape;
        field += byte;
    }
    return field + syntax.quote;
}

std::string quote_csv(Random& random, const Syntax& syntax, const std::string& text, int needless_percent) {
    const std::size_t first_special =
        text.find_first_of(std::string{syntax.delimiter, syntax.quote, '\n', '\r'});
    const bool looks_like_marker =
        text == syntax.null_marker || text == syntax.default_marker || text == "\\.";
    if (first_special == std::string::npos && !looks_like_marker && !random.percent(needless_percent))
        return text;
    // Quotes may open in the middle of a field.
    if (first_special != std::string::npos && random.percent(8))
        return text.substr(0, first_special) + quoted(syntax, text.substr(first_special));
    if (first_special == std::string::npos && random.percent(4))
        return quoted(syntax, "") + text;
    return quoted(syntax, text);
}

// Replaces the spellings in one column with their binary forms.
void convert_column(Server& server, const Type& type, std::size_t field, std::vector<Row>& rows) {
    Strings spellings;
    for (const Row& row : rows)
        if (row[field].kind == Cell::Kind::value)
            spellings.push_back(row[field].text);
    if (spellings.empty() || type.family == Family::string)
        return;
    Strings forms = server.binary_forms(type.base, spellings);
    std::size_t next = 0;
    for (Row& row : rows)
        if (row[field].kind == Cell::Kind::value)
            row[field].text = std::move(forms.at(next++));
}

} // namespace

Strings write_lines(Random& random, const Syntax& syntax, const std::vector<Row>& rows) {
    const bool csv = syntax.format == Format::csv;
    const int needless_percent = csv ? random.pick({0, 0, 20, 100}) : random.pick({0, 0, 0, 2, 30});
    Strings lines;
    for (const Row& row : rows) {
        Strings fields;
        for (const Cell& cell : row) {
            if (cell.kind == Cell::Kind::null)
                fields.push_back(syntax.null_marker);
            else if (cell.kind == Cell::Kind::use_default)
                fields.push_back(syntax.default_marker.value_or(""));
            else if (csv)
                fields.push_back(quote_csv(random, syntax, cell.text, needless_percent));
            else
                fields.push_back(escape_text(random, syntax, cell.text, needless_percent));
        }
        lines.push_back(join(fields, {&syntax.delimiter, 1}));
    }
    return lines;
}

Strings write_binary_rows(Server& server, const std::vector<Column>& columns, std::vector<Row> rows) {
    for (std::size_t field = 0; field < columns.size(); ++field)
        convert_column(server, columns[field].type, field, rows);
    Strings written;
    for (const Row& row : rows) {
        std::string& bytes = written.emplace_back(big_endian(static_cast<long long>(row.size()), 2));
        for (const Cell& cell : row) {
            const bool is_null = cell.kind == Cell::Kind::null;
            bytes += big_endian(is_null ? -1 : static_cast<long long>(cell.text.size()), 4) + cell.text;
        }
    }
    return written;
}

std::string big_endian(long long value, std::size_t bytes) {
    std::string result;
    while (bytes-- > 0)
        result += static_cast<char>(static_cast<unsigned long long>(value) >> (8 * bytes));
    return result;
}

} // namespace differential
