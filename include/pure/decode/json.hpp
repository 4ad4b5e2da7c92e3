// Text to jsonb, and the syntax check of json.
#pragma once

#include <cstddef>
#include <string_view>

namespace parallel_copy {

// The text is padded like any field.
class JsonParser {
public:
    // Whether a \u escape may be read, which gives UTF-8. Returns null if there is no memory.
    static JsonParser* make(bool reads_unicode_escapes);
    virtual ~JsonParser() = default;

    // What the functions below need at "room", which is aligned to eight bytes. Little of it is ever touched.
    static std::size_t room_for(std::size_t text_size);

    virtual bool is_valid(std::string_view text, char* room) = 0;
    // Writes at the start of the room what the server stores, varlena header included. Returns its size, or 0
    // to decline.
    virtual std::size_t write_jsonb(std::string_view text, char* room) = 0;
};

} // namespace parallel_copy
