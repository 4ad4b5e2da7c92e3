// Assembles the input's bytes, and damages its framing and encoding.
#include "formats.hpp"

namespace differential {
namespace {

// Favours the ends, where readers have their special cases.
std::size_t random_offset(Random& random, const std::string& text) {
    return random.pick<std::size_t>(
        {0, text.size(), random.below(text.size() + 1), random.below(text.size() + 1)});
}

void insert_somewhere(Random& random, std::string& text, const std::string& piece) {
    text.insert(random_offset(random, text), piece);
}

void damage_bytes(Random& random, std::string& input) {
    const std::size_t at = random.below(input.size() + 1);
    switch (random.below(4)) {
    case 0:
        input.resize(at);
        break;
    case 1:
        input.erase(at, 1 + random.below(3));
        break;
    case 2:
        input.insert(at, 1, static_cast<char>(random.below(256)));
        break;
    default:
        if (at < input.size())
            input[at] = static_cast<char>(static_cast<unsigned char>(input[at]) ^ (1U << random.below(8)));
    }
}

// The line is already encoded, and has no terminator yet.
void damage_line(Random& random, const Syntax& syntax, std::string& line) {
    const std::string any_line_end = random.pick({"\n", "\r", "\r\n"});
    switch (random.below(11)) {
    case 0:
        line += syntax.delimiter + std::string(random.pick({"", "extra"}));
        break;
    case 1:
        line.resize(line.rfind(syntax.delimiter) == std::string::npos ? 0 : line.rfind(syntax.delimiter));
        break;
    case 2:
        line.insert(0, syntax.line_end);
        break;
    case 3:
        insert_somewhere(random, line, any_line_end);
        break;
    case 4:
        insert_somewhere(random, line, {random.pick({syntax.quote, syntax.quote, syntax.escape})});
        break;
    case 5:
        line.insert(0, "\\." + (random.percent(60) ? syntax.line_end : any_line_end));
        break;
    case 6:
        insert_somewhere(random, line, random.pick({"\\.", "\\.", "\\.x", "\\\\.", "\\. ", "\"\\.\""}));
        break;
    case 7:
        insert_somewhere(random, line,
                         random.pick({"\\", "\\0", "\\x0", "\\377", "\\xc3", "\\777", "\\x", "\\xg", "\\18",
                                      "\\x4", "\\N", "\\\r\n", "\\303\\251"}));
        break;
    case 8:
        insert_somewhere(random, line, random.pick({"\xef\xbb\xbf", " ", "\x1a"}));
        break;
    default:
        insert_somewhere(random, line, random.pick(syntax.encoding->bad_sequences));
    }
}

Row header_row(Draft& draft, bool damaged) {
    Random& random = draft.random;
    Row header;
    for (const Column& column : draft.copied)
        header.push_back({Cell::Kind::value, column.name});
    // Only HEADER MATCH minds, but a quoted line break here also changes how lines are counted.
    if (!header.empty() && random.percent(damaged ? 30 : 4))
        header[random.below(header.size())] = random.pick<Cell>(
            {{Cell::Kind::value, "other"}, {Cell::Kind::value, "two\nlines\r"}, {Cell::Kind::null, ""}});
    return header;
}

std::string line_input(Draft& draft, int damages) {
    Random& random = draft.random;
    const Syntax& syntax = draft.syntax;
    if (syntax.header && !random.one_in(50))
        draft.rows.insert(draft.rows.begin(), header_row(draft, damages > 0));
    Strings lines = write_lines(random, syntax, draft.rows);
    for (std::string& line : lines)
        line = transcode(*syntax.encoding, line);
    for (; damages > 0 && !lines.empty(); --damages) {
        const std::size_t line =
            random.pick<std::size_t>({0, lines.size() - 1, random.below(lines.size()),
                                      random.below(lines.size()), random.below(lines.size())});
        damage_line(random, syntax, lines[line]);
    }

    std::string input = join(lines, syntax.line_end);
    if (lines.empty() || random.percent(15))
        return input;
    input += syntax.line_end;
    // From 18 on, CSV has no end marker.
    const bool has_marker = syntax.format == Format::text || draft.server.version < 18;
    if (random.percent(has_marker ? 10 : 2))
        input += fill("\\.{}{}", {random.percent(85) ? syntax.line_end : "",
                                  random.pick({"", "", "ignored\n", "\"\xff\r\r\n"})});
    return input;
}

void damage_binary_row(Random& random, std::string& row, std::size_t fields) {
    const auto count = static_cast<long long>(fields);
    if (row.size() < 6 || random.percent(50))
        row.replace(0, 2, big_endian(random.pick<long long>({count + 1, count - 1, 0, -1, -2, 32767}), 2));
    else
        row.replace(
            2, 4, big_endian(random.pick<long long>({-2, -1, 0, 1, 3, 9, 70000, 0x7fffffff, 0x40000000}), 4));
}

std::string binary_header(Random& random, bool damaged) {
    const std::string signature("PGCOPY\n\xff\r\n\0", 11);
    // Readers must ignore the low flags and the extension.
    const std::string extension = random.characters("x\xff", random.pick({0, 0, 0, 1, 300}));
    const long long flags = random.pick({0, 0, 0, 0x8001});
    std::string header = signature + big_endian(flags, 4) +
                         big_endian(static_cast<long long>(extension.size()), 4) + extension;
    if (!damaged)
        return header;
    switch (random.below(4)) {
    case 0:
        return header.replace(random.below(signature.size()), 1, "?");
    case 1:
        return header.replace(11, 4, big_endian(random.pick({0x10000, 0x20000, -1}), 4));
    case 2:
        return header.replace(15, 4, big_endian(random.pick({-1, 2, 0x7fffffff}), 4));
    default:
        return header.substr(0, random.below(header.size()));
    }
}

std::string binary_input(Draft& draft, int damages) {
    Random& random = draft.random;
    Strings rows = write_binary_rows(draft.server, draft.copied, std::move(draft.rows));
    const std::string header = binary_header(random, damages > 0 && random.percent(20));
    std::string trailer = random.percent(90) ? big_endian(-1, 2) : "";
    for (; damages > 0; --damages) {
        if (rows.empty() || random.percent(25))
            trailer = random.pick({"\xff", "\xff\xffx", "\xff\xff\xff\xff"});
        else
            damage_binary_row(random, rows[random.below(rows.size())], draft.copied.size());
    }
    return header + join(rows, "") + trailer;
}

} // namespace

void write_input(Draft& draft) {
    Random& random = draft.random;
    const bool damaged = draft.wants_failure && (!draft.has_planted_faults || random.percent(25));
    const bool at_byte_level = damaged && random.percent(25);
    const int damages = damaged ? random.pick({1, 1, 2, 3}) : 0;
    const int framing_damages = at_byte_level ? 0 : damages;

    std::string& input = draft.result.stock.input;
    input = draft.result.binary ? binary_input(draft, framing_damages) : line_input(draft, framing_damages);
    for (int i = framing_damages; i < damages; ++i)
        damage_bytes(random, input);
}

} // namespace differential
