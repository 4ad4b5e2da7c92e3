// Seeded random dialects and inputs.
#pragma once

#include "pure/scan/syntax.hpp"

#include <cstddef>
#include <initializer_list>
#include <random>
#include <string>
#include <string_view>

namespace parallel_copy {

class ScanInputs {
public:
    explicit ScanInputs(unsigned seed) : random_(seed) {}

    std::size_t below(std::size_t limit) { return random_() % limit; }
    bool one_in(std::size_t odds) { return below(odds) == 0; }

    template <class Item>
    Item pick(std::initializer_list<Item> items) {
        return items.begin()[below(items.size())];
    }

    // Usual ones mostly, but also the oddest that COPY allows.
    Dialect dialect() {
        Dialect dialect;
        dialect.marker_rules = pick({MarkerRules::before_18, MarkerRules::from_18});
        dialect.any_line_ends = one_in(3);
        if (one_in(3)) {
            dialect.delimiter = pick({'\t', '\t', ',', 'A'});
            return dialect;
        }
        dialect.format = FormatId::csv;
        dialect.delimiter = pick({',', ',', '\t'});
        dialect.quote = one_in(5) ? pick({'\\', '.', '\n', '\r'}) : '"';
        dialect.escape = one_in(2) ? dialect.quote : pick({'\\', '\\', '\\', ',', '.', '\n', '\r'});
        return dialect;
    }

    // Valid rows with a few faults, so that scans get far enough to meet them at any place in a block.
    std::string rows(const Dialect& dialect) {
        std::string terminator = line_end();
        const std::size_t size = below(pick({20, 300, 1500}));
        const std::size_t longest_run = pick({1, 4, 30, 200});
        const std::size_t fault_odds = pick({10, 100, 10000});
        std::string input;
        while (input.size() < size) {
            if (dialect.any_line_ends)
                terminator = line_end();
            if (one_in(fault_odds))
                input += fault(dialect, terminator);
            input.append(below(longest_run), 'a');
            if (one_in(2))
                input += dialect.format == FormatId::csv ? quoted(dialect, longest_run) : escapes();
            input += one_in(4) ? terminator : std::string(1, dialect.delimiter);
        }
        return one_in(2) ? input : input.substr(0, size);
    }

private:
    std::string line_end() { return pick({"\n", "\r\n", "\r"}); }

    std::string fault(const Dialect& dialect, const std::string& terminator) {
        const std::string marker = std::string("\\.") + pick({"", "\n", "\r", "\r\n", "\r\r"});
        return pick<std::string>({"\r", "\n", "\\", marker, terminator + marker, terminator + "\\N",
                                  std::string(1, dialect.quote), std::string(1, dialect.escape)});
    }

    std::string quoted(const Dialect& dialect, std::size_t longest_run) {
        // Outside quotes an escape is data.
        std::string text(dialect.escape == '\\' && dialect.quote == '"' ? below(3) : 0, dialect.escape);
        text += dialect.quote;
        for (std::size_t count = below(6); count > 0; --count) {
            text.append(below(longest_run), 'q');
            const char byte = pick({dialect.quote, dialect.escape, dialect.delimiter, '\n', '\r'});
            if (byte == dialect.quote || byte == dialect.escape)
                text += dialect.escape;
            text += byte;
        }
        return text + dialect.quote;
    }

    std::string escapes() {
        std::string text(one_in(8) ? 2 * below(70) : 0, '\\');
        for (std::size_t count = below(4); count > 0; --count) {
            text += '\\';
            text += pick({"N", "\\", "\\.", "\n", "\r",  "\t",  ",",  "A", "b",  "f",   "n",   "r",
                          "t", "v",  "x",   "x4", "xfF", "x00", "xg", "0", "18", "101", "777", "1234"});
        }
        return text;
    }

    std::mt19937 random_;
};

} // namespace parallel_copy
