// Reads Thrift's compact protocol from the file, in constant memory. After a fault all values are zero, and
// all structures and lists end.
#pragma once

#include "pure/parquet/host.hpp"

namespace parallel_copy::parquet {

inline std::int64_t from_zigzag(std::uint64_t number) {
    return static_cast<std::int64_t>((number >> 1) ^ (0 - (number & 1)));
}

// Only one may be in use at a time, as they share the host's window.
class Thrift {
public:
    // A structure starts at "offset", and must end by "end".
    Thrift(Host& host, std::uint64_t offset, std::uint64_t end) : host_(host), offset_(offset), end_(end) {}

    std::uint64_t offset() const { return offset_; }

    // Each of these takes the current field or element. What a visitor does not take is skipped.
    bool boolean();
    std::int64_t integer();
    // Neither negative nor beyond 31 bits.
    std::uint32_t count();
    std::uint64_t large_count();
    // Copies it to the host's memory.
    std::string_view string();
    bool string_is(std::string_view wanted);

    // The visitor gets the id of each field.
    template <class Visitor>
    void structure(Visitor visit) {
        if (!enter(Type::structure))
            return;
        for (int id = 0; !has_stopped_ && next_field(id); skip())
            visit(id);
        depth_--;
    }

    template <class Visitor>
    void list(Visitor visit) {
        if (!enter(type_ == Type::set ? Type::set : Type::list))
            return;
        Type element{};
        for (std::uint64_t left = list_header(element); left > 0 && !host_.has_failed(); left--) {
            type_ = element;
            visit();
            skip();
        }
        depth_--;
    }

    // Ends the outermost structure after the current field.
    void stop() { has_stopped_ = true; }

private:
    enum class Type : std::uint8_t {
        none,
        is_true,
        is_false,
        byte,
        i16,
        i32,
        i64,
        floating,
        binary,
        list,
        set,
        map,
        structure,
        uuid
    };

    bool take(Type type);
    bool enter(Type type);
    bool next_field(int& id);
    std::uint64_t list_header(Type& element);
    void skip();
    void skip_map();
    std::uint8_t next_byte();
    std::uint64_t varint();
    bool has(std::uint64_t bytes);
    void pass(std::uint64_t bytes);
    bool fail();

    Host& host_;
    std::uint64_t offset_;
    std::uint64_t end_;
    std::string_view ahead_;
    Type type_ = Type::structure; // Of the value that comes next, until it is taken.
    int depth_ = 0;
    bool has_stopped_ = false;
};

} // namespace parallel_copy::parquet
