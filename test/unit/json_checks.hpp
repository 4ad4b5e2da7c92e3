// What must hold for any input to the readers of JSON. The unit tests and the fuzzer share it.
#pragma once

#include "pure/json/survey.hpp"
#include "unit/padded.hpp"

#include <string>
#include <utility>
#include <vector>

namespace parallel_copy::json_checks {

// Each row as "number:text", and any fault as "!fault@row". It goes as a load does: the leader is given
// pieces of this size, and a reader takes each chunk's rows from its bookmark.
inline std::vector<std::string> split(std::string_view text, json::Layout layout, std::size_t piece_size,
                                      std::uint32_t max_rows, Kernel kernel = Kernel::automatic) {
    std::vector<std::string> rows;
    json::Splitter leader({layout}, kernel);
    json::Bookmark bookmark = leader.bookmark();
    for (std::size_t start = 0, scanned = 0;;) {
        const Padded piece(text.substr(scanned, piece_size), "\"}]\\\n");
        const bool at_eof = scanned + piece.size() == text.size();
        const Cut cut = leader.cut(piece.data(), piece.size(), at_eof, max_rows);
        if (cut.rows > 0) {
            const Padded chunk(text.substr(start, scanned + cut.rows_end - start), "]\n\"");
            json::Splitter reader(std::exchange(bookmark, leader.bookmark()), kernel);
            const char* next = chunk.data();
            for (std::uint32_t i = 0; i < cut.rows; i++) {
                const json::Row row = reader.take_row(next, chunk.data() + chunk.size());
                rows.push_back(std::to_string(row.number) + ':' + std::string(row.text));
            }
            if (next != chunk.data() + chunk.size() || reader.bookmark().last_row != bookmark.last_row)
                rows.emplace_back("the reader disagrees");
            start += chunk.size();
        }
        scanned += cut.scanned;
        if (cut.status == CutStatus::malformed_row)
            rows.push_back('!' + std::to_string(static_cast<int>(leader.fault())) + '@' +
                           std::to_string(leader.current_row()));
        if (cut.status == CutStatus::malformed_row || (at_eof && cut.status == CutStatus::more))
            return rows;
    }
}

inline bool splits_alike_in_any_pieces(std::string_view text, json::Layout layout) {
    const std::vector<std::string> whole = split(text, layout, text.size(), UINT32_MAX);
    return std::ranges::count(whole, "the reader disagrees") == 0 && whole == split(text, layout, 1, 1) &&
           whole == split(text, layout, 7, 2, Kernel::scalar) && whole == split(text, layout, 65, 3);
}

// A valid value without its white space, put together from its parts.
inline std::string rebuild(const json::Value& value) {
    if (!value.is_nested())
        return std::string(value.text);
    std::string text(1, value.text.front());
    for (json::Items items(value.text); items.next();) {
        text += text.size() > 1 ? "," : "";
        text += value.kind == json::Kind::object ? std::string(items.key().text) + ':' : "";
        text += rebuild(items.value());
    }
    return text + value.text.back();
}

} // namespace parallel_copy::json_checks
