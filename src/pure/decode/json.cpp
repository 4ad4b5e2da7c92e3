#include "pure/decode/json.hpp"

#include "pure/decode/jsonb_writer.hpp"
#include "pure/decode/numeric.hpp"
#include "pure/scan/syntax.hpp"

#include <new>
#include <simdjson.h>

#include "pure/base/no_server.hpp"

namespace parallel_copy {
namespace {

using jsonb::Kind;
using jsonb::Member;
using jsonb::Value;
namespace ondemand = simdjson::ondemand;

static_assert(simdjson::SIMDJSON_PADDING <= input_padding && jsonb::overrun <= simdjson::SIMDJSON_PADDING);

// Far less than the server's stack allows.
constexpr int max_depth = 64;
constexpr std::size_t bracket_count = 2;

// The parts of the room. Every member takes two characters, counting its comma or bracket. One such as "1,"
// grows the most: to a numeric of 8 bytes, an entry, and up to 3 bytes of padding.
struct Room {
    static constexpr std::size_t slack = 2 * max_numeric_size;

    explicit Room(std::size_t text_size)
        : result_size(8 * text_size + slack), member_count(text_size / 2 + max_depth + 1),
          numbers_size(4 * text_size + slack) {}

    std::size_t size() const { return result_size + member_count * sizeof(Member) + numbers_size; }

    std::size_t result_size;
    std::size_t member_count;
    std::size_t numbers_size;
};

// decode_numeric() would also take "+1", "01", "1." and ".1". It judges all that follows the first digits.
bool starts_like_number(std::string_view token) {
    token.remove_prefix(token.starts_with('-') ? 1 : 0);
    const std::string_view whole = digits::take_digits(token);
    return !whole.empty() && (whole[0] != '0' || whole.size() == 1) &&
           (!token.starts_with('.') || (token.size() > 1 && digits::is_digit(token[1])));
}

// A token runs up to the next one.
[[gnu::always_inline]] inline std::string_view without_final_spaces(std::string_view token) {
    auto is_space = [](char c) { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r'); };
    while (!token.empty() && is_space(token.back()))
        token.remove_suffix(1);
    return token;
}

// On Demand checks only what is asked of it, so this visits every token, even in a member that is dropped.
class TreeBuilder {
public:
    TreeBuilder(const char* text_end, char* room, Room parts, bool has_escapes, bool orders_members)
        : text_end_(text_end), open_(reinterpret_cast<Member*>(room + parts.result_size)),
          closed_(open_ + parts.member_count), numbers_(reinterpret_cast<char*>(closed_)),
          has_escapes_(has_escapes), orders_members_(orders_members) {}

    template <class Source>
    bool read_object(Source& source, Value& out, int depth) {
        ondemand::object object;
        if (depth > max_depth || source.get_object().get(object) != simdjson::SUCCESS)
            return false;
        Member* const first = open_;
        for (auto result : object) {
            if (result.error() != simdjson::SUCCESS)
                return false;
            ondemand::field& field = result.value_unsafe();
            Member& member = *open_++;
            member.position = static_cast<std::uint32_t>(&member - first);
            if (!read_key(field, member) || !read_value(field.value(), member.value, depth))
                return false;
        }
        const std::span<Member> members(first, open_);
        close(first, orders_members_ ? jsonb::order_members(members) : members.size(), Kind::object, out);
        return true;
    }

    template <class Source>
    bool read_array(Source& source, Value& out, int depth) {
        ondemand::array array;
        if (depth > max_depth || source.get_array().get(array) != simdjson::SUCCESS)
            return false;
        Member* const first = open_;
        for (auto result : array) {
            if (result.error() != simdjson::SUCCESS ||
                !read_value(result.value_unsafe(), (open_++)->value, depth))
                return false;
        }
        close(first, open_ - first, Kind::array, out);
        return true;
    }

private:
    // The members of open containers are stacked from one end of their room, and the others from the other.
    void close(Member* first, std::size_t count, Kind kind, Value& out) {
        closed_ -= count;
        std::memmove(closed_, first, count * sizeof(Member));
        open_ = first;
        out.members = closed_;
        out.size = static_cast<std::uint32_t>(count);
        out.kind = kind;
    }

    // The server has no text with a zero byte.
    static bool take_unescaped(simdjson::simdjson_result<std::string_view> result, std::string_view& text) {
        return std::move(result).get(text) == simdjson::SUCCESS && text.find('\0') == std::string_view::npos;
    }

    [[gnu::always_inline]] bool read_key(ondemand::field& field, Member& member) const {
        const char* const start = field.key().raw();
        const char* end = field.value().raw_json_token().data() - 1;
        while (*end != '"')
            --end;
        std::string_view key(start, end);
        if (has_escapes_ && !take_unescaped(field.unescaped_key(), key))
            return false;
        member.key = key.data();
        member.key_size = static_cast<std::uint32_t>(key.size());
        return true;
    }

    [[gnu::always_inline]] bool read_string(ondemand::value& value, std::string_view token,
                                            Value& out) const {
        std::string_view text(token.data() + 1, token.size() - 2);
        if (has_escapes_ ? !take_unescaped(value.get_string(), text)
                         : value.get_raw_json_string().error() != simdjson::SUCCESS)
            return false;
        out = {{text.data()}, static_cast<std::uint32_t>(text.size()), Kind::string};
        return true;
    }

    bool read_number(std::string_view token, Value& out) {
        constexpr std::size_t header_size = sizeof(std::uint32_t);
        const std::size_t size = starts_like_number(token)
                                     ? decode_numeric(token.data(), token.size(), -1, numbers_ + header_size)
                                     : 0;
        const std::uint32_t header = jsonb::varlena_header(header_size + size);
        std::memcpy(numbers_, &header, header_size);
        out = {{numbers_}, static_cast<std::uint32_t>(header_size + size), Kind::number};
        numbers_ += out.size;
        return size > 0;
    }

    [[gnu::always_inline]] bool read_value(ondemand::value& value, Value& out, int depth) {
        const std::string_view spaced = value.raw_json_token();
        auto read_word = [&](std::string_view word, Kind kind) {
            out.kind = kind;
            return without_final_spaces(spaced) == word;
        };
        // In a document that lacks a bracket, On Demand takes a comma in the padding for one of its own.
        if (spaced.data() >= text_end_)
            return false;
        switch (spaced[0]) {
        case '{':
            return read_object(value, out, depth + 1);
        case '[':
            return read_array(value, out, depth + 1);
        case '"':
            return read_string(value, without_final_spaces(spaced), out);
        case 't':
            return read_word("true", Kind::is_true);
        case 'f':
            return read_word("false", Kind::is_false);
        case 'n':
            return read_word("null", Kind::null);
        default:
            return read_number(without_final_spaces(spaced), out);
        }
    }

    const char* text_end_;
    Member* open_;
    Member* closed_;
    char* numbers_;
    bool has_escapes_;
    bool orders_members_;
};

class OnDemandParser final : public JsonParser {
public:
    explicit OnDemandParser(bool reads_unicode_escapes) : reads_unicode_escapes_(reads_unicode_escapes) {}

    bool is_valid(std::string_view text, char* room) override {
        Value root{};
        return parse(text, room, false, root);
    }

    std::size_t write_jsonb(std::string_view text, char* room) override {
        Value root{};
        return parse(text, room, true, root) ? jsonb::write(root, room) : 0;
    }

private:
    // On Demand reads a scalar in another way if it is the whole document. So that, and a container with
    // spaces around it, is read as the only element of an array.
    bool parse(std::string_view text, char* room, bool orders_members, Value& root) {
        if ((text.starts_with('{') && text.ends_with('}')) || (text.starts_with('[') && text.ends_with(']')))
            return parse_container(text, room, orders_members, root);
        const std::size_t size = text.size() + bracket_count;
        char* const array = room + Room(size).size();
        array[0] = '[';
        array[1 + text.copy(array + 1, text.size())] = ']';
        std::memset(array + size, ' ', input_padding);
        if (!parse_container({array, size}, room, orders_members, root) || root.size != 1)
            return false;
        root = root.members[0].value;
        return true;
    }

    bool parse_container(std::string_view text, char* room, bool orders_members, Value& root) {
        const bool is_object = text[0] == '{';
        const bool has_escapes = text.find('\\') != std::string_view::npos;
        if (has_escapes && !reads_unicode_escapes_ && text.find("\\u") != std::string_view::npos)
            return false;

        // Left to itself, the parser would allocate anew for each document that is the longest so far.
        if (text.size() > parser_.capacity() && parser_.allocate(2 * text.size()) != simdjson::SUCCESS)
            return false;
        ondemand::document document;
        if (parser_.iterate(text, text.size() + input_padding).get(document) != simdjson::SUCCESS)
            return false;
        TreeBuilder builder(text.data() + text.size(), room, Room(text.size()), has_escapes, orders_members);
        return (is_object ? builder.read_object(document, root, 1) : builder.read_array(document, root, 1)) &&
               document.current_location().error() == simdjson::OUT_OF_BOUNDS;
    }

    ondemand::parser parser_;
    bool reads_unicode_escapes_;
};

} // namespace

JsonParser* JsonParser::make(bool reads_unicode_escapes) {
    return new (std::nothrow) OnDemandParser(reads_unicode_escapes);
}

std::size_t JsonParser::room_for(std::size_t text_size) {
    const std::size_t bracketed = text_size + bracket_count;
    return Room(bracketed).size() + bracketed + input_padding;
}

} // namespace parallel_copy
