// A plain reader of JSON, and one of jsonb. Both describe a document in the same canonical way.
#pragma once

#include "pure/base/digits.hpp"
#include "pure/decode/json.hpp"

#include "decode_model.hpp"
#include "padded.hpp"

#include <map>
#include <memory>

namespace parallel_copy::json_model {

using Description = std::optional<std::string>;

inline std::string tagged(char tag, std::string_view bytes) {
    return tag + std::to_string(bytes.size()) + ':' + std::string(bytes);
}

// Gives nothing for bad syntax, and for a number that numeric's decoder declines. It does not verify UTF-8.
class TextReader {
public:
    static Description describe(std::string_view text) {
        TextReader reader{text};
        const Description document = reader.value();
        reader.take_token("");
        return reader.rest.empty() ? document : std::nullopt;
    }

    std::string_view rest;

private:
    bool take(std::string_view word) {
        const bool is_there = rest.starts_with(word);
        rest.remove_prefix(is_there ? word.size() : 0);
        return is_there;
    }

    std::size_t take_any(std::string_view characters) {
        const std::size_t count = std::min(rest.find_first_not_of(characters), rest.size());
        rest.remove_prefix(count);
        return count;
    }

    bool take_token(std::string_view word) { return take_any(" \t\r\n"), take(word); }

    unsigned code_unit() {
        const std::string hex(rest.substr(0, 4));
        rest.remove_prefix(hex.size());
        const bool is_hex =
            hex.size() == 4 && hex.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos;
        return is_hex ? std::stoul(hex, nullptr, 16) : 0;
    }

    bool append_code_point(std::string& out) {
        unsigned point = code_unit();
        if (point >> 10 == 0xd800 >> 10) {
            const unsigned low = take("\\u") ? code_unit() : 0;
            point = low >> 10 == 0xdc00 >> 10 ? 0x10000 + ((point & 0x3ff) << 10 | (low & 0x3ff)) : 0;
        }
        const int more = int{point >= 0x80} + int{point >= 0x800} + int{point >= 0x10000};
        out += static_cast<char>((more > 0 ? 0xff80 >> more : 0) | point >> 6 * more);
        for (int i = more - 1; i >= 0; --i)
            out += static_cast<char>(0x80 | (point >> 6 * i & 0x3f));
        return point != 0 && point >> 10 != 0xdc00 >> 10;
    }

    Description string() {
        std::string out;
        while (!take("\"")) {
            if (take("\\u")) {
                if (!append_code_point(out))
                    return std::nullopt;
                continue;
            }
            const bool is_escaped = take("\\");
            if (rest.empty() || static_cast<unsigned char>(rest[0]) < ' ')
                return std::nullopt;
            const std::size_t escape = std::string_view("\"\\/bfnrt").find(rest[0]);
            if (is_escaped && escape == std::string_view::npos)
                return std::nullopt;
            out += is_escaped ? "\"\\/\b\f\n\r\t"[escape] : rest[0];
            rest.remove_prefix(1);
        }
        return out;
    }

    Description number() {
        const char* start = rest.data();
        auto take_digits = [&] { return take_any("0123456789") > 0; };
        take("-");
        if (!(take("0") || take_digits()) || (take(".") && !take_digits()) ||
            ((take("e") || take("E")) && !(static_cast<void>(take("+") || take("-")), take_digits())))
            return std::nullopt;
        const Description stored = decode_model::numeric({start, rest.data()}, -1);
        return stored ? Description(tagged('#', *stored)) : std::nullopt;
    }

    Description array() {
        std::string out;
        while (!take_token("]")) {
            const Description element = out.empty() || take_token(",") ? value() : std::nullopt;
            if (!element)
                return std::nullopt;
            out += *element;
        }
        return tagged('[', out);
    }

    Description object() {
        std::map<std::pair<std::size_t, std::string>, std::string> members;
        while (!take_token("}")) {
            const Description key =
                (members.empty() || take_token(",")) && take_token("\"") ? string() : std::nullopt;
            const Description member = key && take_token(":") ? value() : std::nullopt;
            if (!key || !member)
                return std::nullopt;
            members[{key->size(), *key}] = *member;
        }
        std::string keys;
        std::string values;
        for (const auto& [key, member] : members) {
            keys += tagged('"', key.second);
            values += member;
        }
        return tagged('{', keys + values);
    }

    Description value() {
        for (const char* word : {"false", "true", "null"}) {
            if (take_token(word))
                return word;
        }
        if (!take("\""))
            return take("[") ? array() : take("{") ? object() : number();
        const Description text = string();
        return text ? Description(tagged('"', *text)) : std::nullopt;
    }
};

// "start" and "end" bound a child within the whole value. Padding that is not zero shows in the result.
inline std::string describe_child(std::string_view stored, unsigned kind, std::size_t start,
                                  std::size_t end) {
    if (kind == 0)
        return tagged('"', stored.substr(start, end - start));
    if (kind >= 2 && kind <= 4)
        return start != end ? "data" : std::array{"false", "true", "null"}[kind - 2];
    for (; start % 4 != 0; ++start) {
        if (stored.at(start) != '\0')
            return "padding";
    }
    auto word_at = [&](std::size_t index) {
        return digits::load<std::uint32_t>(&stored.at(start + 4 * index));
    };
    if (kind == 1)
        return word_at(0) != (end - start) * 4 ? "header"
                                               : tagged('#', stored.substr(start + 4, end - start - 4));

    // Only the root may be an array that stands for its one scalar.
    if (start == 4 && word_at(0) == 0x50000001) {
        const std::uint32_t entry = word_at(1);
        const bool is_whole = entry >> 31 != 0 && start + 8 + (entry & 0x0fffffff) == end;
        return is_whole && (entry >> 28 & 7) < 5 ? describe_child(stored, entry >> 28 & 7, start + 8, end)
                                                 : "scalar";
    }
    const bool is_object = word_at(0) >> 28 == 2;
    const std::size_t count = (word_at(0) ^ (is_object ? 2U : 4U) << 28) * (is_object ? 2 : 1);
    const std::size_t data = start + 4 + 4 * count;
    std::string children;
    std::size_t next = data;
    for (std::size_t i = 0; i < count; ++i) {
        const std::uint32_t entry = word_at(1 + i);
        const std::size_t child_end = (entry >> 31 != 0 ? data : next) + (entry & 0x0fffffff);
        children += describe_child(stored, entry >> 28 & 7, next, child_end);
        next = child_end;
    }
    return next != end ? "size" : tagged(is_object ? '{' : '[', children);
}

// What the parser makes of the text, with no more room than it asks for.
inline Description describe_decoded(std::string_view text, std::string_view garbage = ",]}") {
    static const std::unique_ptr<JsonParser> parser(JsonParser::make(true));
    const Padded field(text, garbage);
    std::vector<char> room(JsonParser::room_for(text.size()), '?');
    const bool is_valid = parser->is_valid({field.data(), field.size()}, room.data());
    const std::size_t size = parser->write_jsonb({field.data(), field.size()}, room.data());
    if (is_valid != (size > 0))
        return "json and jsonb differ";
    return is_valid ? Description(describe_child({room.data(), size}, 5, 4, size)) : std::nullopt;
}

} // namespace parallel_copy::json_model
