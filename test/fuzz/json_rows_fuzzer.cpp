// Rows do not depend on how the input arrives, and a document is valid just if simdjson finds it so.
#include "unit/json_checks.hpp"

#include <cstdlib>
#include <simdjson.h>

namespace {

using namespace parallel_copy;

// simdjson also judges what we leave to the server: encodings, surrogates and the size of numbers.
void check_syntax(std::string_view text) {
    static simdjson::dom::parser parser;
    const bool is_valid = json::check_document(text).problem == json::Problem::none;
    const simdjson::error_code error = parser.parse(text.data(), text.size()).error();
    const bool is_comparable =
        error != simdjson::UTF8_ERROR && error != simdjson::NUMBER_ERROR &&
        (error != simdjson::STRING_ERROR || text.find("\\u") == std::string_view::npos) &&
        text.size() < json::max_depth && text.find('\0') == std::string_view::npos;
    if (is_comparable && is_valid != (error == simdjson::SUCCESS))
        std::abort();
    if (!is_valid)
        return;
    const json::Value value = json::value_of(text);
    const Padded rebuilt(json_checks::rebuild(value));
    if (json::check_document({rebuilt.data(), rebuilt.size()}).problem != json::Problem::none)
        std::abort();
    if (std::array<char, json::max_whole_number_size> digits{}; value.is_number())
        json::write_whole_number(text, digits.data());
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const Padded padded({reinterpret_cast<const char*>(data), size}, "1e\"}\\");
    const std::string_view text(padded.data(), size);
    for (const json::Layout layout : {json::Layout::lines, json::Layout::stream, json::Layout::arrays}) {
        if (!json_checks::splits_alike_in_any_pieces(text, layout))
            std::abort();
    }
    for (const bool is_all : {false, true}) {
        json::looks_like_records(text, is_all);
        json::for_each_row(text, is_all, json::survey(text, is_all, false).layout,
                           [](const json::Row& row) { check_syntax(row.text); });
    }
    return 0;
}
