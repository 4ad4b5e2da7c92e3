#include "pure/decode/array.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

// Versions differ on which control characters are spaces.
constexpr std::array<bool, 256> ends_bare_element = [] {
    std::array<bool, 256> table{};
    for (std::size_t c = 0; c <= ' '; ++c)
        table[c] = true;
    for (const char c : std::string_view(",\"\\{}"))
        table[static_cast<unsigned char>(c)] = true;
    return table;
}();

bool spells_null(std::string_view text) {
    constexpr std::uint32_t lower_case = 0x20202020;
    return text.size() == 4 &&
           (digits::load<std::uint32_t>(text.data()) | lower_case) == digits::word_of("null");
}

} // namespace

std::size_t size_of_list(std::string_view text) {
    const std::string_view to_brace = text.substr(0, text.find('}'));
    std::size_t size = to_brace.find('"');
    if (size == std::string_view::npos)
        return to_brace.size();
    for (bool is_quoted = false; size < text.size() && (is_quoted || text[size] != '}'); ++size) {
        is_quoted ^= text[size] == '"';
        size += text[size] == '\\' ? 1 : 0;
    }
    return size < text.size() ? size : text.size();
}

ElementSplitter::Found ElementSplitter::take(std::string_view& element, char* room) {
    if (next_ < end_ && *next_ == '"')
        return take_quoted(element, room);
    const char* stop = next_;
    while (stop < end_ && !ends_bare_element[static_cast<unsigned char>(*stop)])
        ++stop;
    element = {next_, stop};
    next_ = stop + 1;
    if (element.empty() || (stop < end_ && *stop != ','))
        return Found::unusual;
    return spells_null(element) ? Found::null : Found::value;
}

ElementSplitter::Found ElementSplitter::take_quoted(std::string_view& element, char* room) {
    const char* const start = next_ + 1;
    const char* stop = start;
    while (stop < end_ && *stop != '"' && *stop != '\\')
        ++stop;
    element = {start, stop};

    if (stop < end_ && *stop == '\\') {
        char* out = room + element.copy(room, element.size());
        for (; stop < end_ && *stop != '"'; ++stop) {
            stop += *stop == '\\' ? 1 : 0;
            *out++ = *stop;
        }
        element = {room, out};
    }
    next_ = stop + 2;
    return stop + 1 == end_ || (stop < end_ && stop[1] == ',') ? Found::value : Found::unusual;
}

} // namespace parallel_copy
