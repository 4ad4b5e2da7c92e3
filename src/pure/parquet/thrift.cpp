#include "pure/parquet/thrift.hpp"

#include <utility>

#include "pure/base/no_server.hpp"

namespace parallel_copy::parquet {
namespace {

// Parquet's own structures reach 8.
constexpr int max_depth = 32;

} // namespace

bool Thrift::fail() {
    ahead_ = {};
    offset_ = end_;
    return host_.fail("Its metadata cannot be parsed.");
}

bool Thrift::has(std::uint64_t bytes) {
    return (offset_ <= end_ && bytes <= end_ - offset_) || fail();
}

void Thrift::pass(std::uint64_t bytes) {
    if (!has(bytes))
        return;
    offset_ += bytes;
    ahead_.remove_prefix(std::min<std::uint64_t>(bytes, ahead_.size()));
}

std::uint8_t Thrift::next_byte() {
    if (ahead_.empty()) [[unlikely]] {
        if (!has(1))
            return 0;
        ahead_ = host_.window_at(offset_).substr(0, end_ - offset_);
    }
    const auto byte = static_cast<std::uint8_t>(ahead_.front());
    ahead_.remove_prefix(1);
    offset_++;
    return byte;
}

std::uint64_t Thrift::varint() {
    std::uint64_t number = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        const std::uint8_t byte = next_byte();
        number |= std::uint64_t{byte & 0x7fU} << shift;
        if (byte < 0x80)
            return number;
    }
    fail();
    return 0;
}

bool Thrift::take(Type type) {
    return (std::exchange(type_, Type::none) == type && !host_.has_failed()) || fail();
}

bool Thrift::enter(Type type) {
    return take(type) && (++depth_ <= max_depth || fail());
}

bool Thrift::boolean() {
    const bool truth = type_ == Type::is_true;
    return take(truth ? Type::is_true : Type::is_false) && truth;
}

std::int64_t Thrift::integer() {
    if (type_ == Type::byte)
        return take(Type::byte) ? static_cast<std::int8_t>(next_byte()) : 0;
    return take(std::clamp(type_, Type::i16, Type::i64)) ? from_zigzag(varint()) : 0;
}

std::uint64_t Thrift::large_count() {
    const std::int64_t number = integer();
    return number >= 0 || fail() ? number : 0;
}

std::uint32_t Thrift::count() {
    const std::uint64_t number = large_count();
    return number <= INT32_MAX || fail() ? number : 0;
}

std::string_view Thrift::string() {
    const std::uint64_t size = take(Type::binary) ? varint() : 0;
    if (!has(size))
        return "";
    char* text = Buffer<char>().renew(host_, size);
    std::generate_n(text, size, [&] { return static_cast<char>(next_byte()); });
    return {text, size};
}

bool Thrift::string_is(std::string_view wanted) {
    const std::uint64_t size = take(Type::binary) ? varint() : 0;
    if (size != wanted.size()) {
        pass(size);
        return false;
    }
    bool is_same = true;
    for (char character : wanted)
        is_same &= static_cast<char>(next_byte()) == character;
    return is_same;
}

// The upper half of the byte is the distance from the last id, or zero if the id follows.
bool Thrift::next_field(int& id) {
    const std::uint8_t header = next_byte();
    type_ = static_cast<Type>(header & 0xf);
    if (type_ == Type::none)
        return false;
    id = static_cast<std::int16_t>(header >> 4 != 0 ? id + (header >> 4) : from_zigzag(varint()));
    return !host_.has_failed();
}

// Each element takes a byte at least, which bounds the time that a claimed size can cost.
std::uint64_t Thrift::list_header(Type& element) {
    const std::uint8_t header = next_byte();
    element = static_cast<Type>(header & 0xf);
    if (element <= Type::is_false)
        element = Type::byte;
    const std::uint64_t size = header >> 4 != 0xf ? header >> 4 : varint();
    return has(size) ? size : 0;
}

void Thrift::skip_map() {
    if (!enter(Type::map))
        return;
    std::uint64_t left = varint();
    const std::uint8_t types = left > 0 ? next_byte() : 0;
    for (; left > 0 && !host_.has_failed(); left--) {
        for (int type : {types >> 4, types & 0xf}) {
            type_ = std::max(static_cast<Type>(type), Type::byte);
            skip();
        }
    }
    depth_--;
}

void Thrift::skip() {
    switch (type_) {
    case Type::none:
    case Type::is_true:
    case Type::is_false:
        break;
    case Type::byte:
    case Type::i16:
    case Type::i32:
    case Type::i64:
        integer();
        break;
    case Type::floating:
        pass(8);
        break;
    case Type::uuid:
        pass(16);
        break;
    case Type::binary:
        pass(varint());
        break;
    case Type::list:
    case Type::set:
        list([] {});
        break;
    case Type::map:
        skip_map();
        break;
    case Type::structure:
        structure([](int /*id*/) {});
        break;
    default:
        fail();
    }
    type_ = Type::none;
}

} // namespace parallel_copy::parquet
