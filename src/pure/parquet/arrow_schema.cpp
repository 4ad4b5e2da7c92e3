#include "pure/parquet/arrow_schema.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy::parquet {
namespace {

std::string_view from_base64(Host& host, std::string_view text) {
    constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char* const bytes = Buffer<char>().renew(host, text.size());
    std::size_t size = 0;
    std::size_t bits = 0;
    int count = 0;
    for (char character : text.substr(0, text.find('='))) {
        bits = bits << 6 | (alphabet.find(character) & 63);
        count += 6;
        if (count >= 8) {
            count -= 8;
            bytes[size++] = static_cast<char>(bits >> count);
        }
    }
    return {bytes, size};
}

// It is a FlatBuffer, whose tables are known by their offsets. All that lies outside reads as zero.
class ArrowSchema {
public:
    ArrowSchema(Host& host, std::string_view message) : host_(host), bytes_(message) {}

    // For each leaf, the decimal places of its seconds, or -1 if it is no duration.
    std::span<const std::int8_t> read_scales() {
        constexpr int header_of_message = 2;
        constexpr int fields_of_schema = 1;
        // The length comes first, in later versions after a marker.
        const std::size_t message = follow(at<std::uint32_t>(0) == UINT32_MAX ? 8 : 4);
        const std::size_t schema = follow(member(message, header_of_message));
        return add_fields(follow(member(schema, fields_of_schema)), 0) ? scales_.span()
                                                                       : std::span<std::int8_t>();
    }

private:
    static constexpr std::size_t absent = SIZE_MAX / 2;

    template <class Number>
    Number at(std::size_t offset) const {
        Number number = 0;
        if (offset < bytes_.size() && sizeof(Number) <= bytes_.size() - offset)
            std::memcpy(&number, &bytes_[offset], sizeof(number));
        return number;
    }

    std::size_t follow(std::size_t offset) const { return offset + at<std::uint32_t>(offset); }

    // A table begins with its distance from a list of where its members are.
    std::size_t member(std::size_t table, int number) const {
        const std::size_t list = table - at<std::int32_t>(table);
        const std::size_t entry = 4 + 2 * number;
        const std::size_t distance = entry < at<std::uint16_t>(list) ? at<std::uint16_t>(list + entry) : 0;
        return distance != 0 ? table + distance : absent;
    }

    bool add_fields(std::size_t vector, int depth) {
        constexpr int children_of_field = 5;
        for (std::size_t i = 0; i < at<std::uint32_t>(vector); i++) {
            if (++fields_ > max_schema_elements || depth > max_schema_depth)
                return false;
            const std::size_t field = follow(vector + 4 + 4 * i);
            const std::size_t children = follow(member(field, children_of_field));
            if (at<std::uint32_t>(children) == 0)
                scales_.push(host_, scale_of(field));
            else if (!add_fields(children, depth + 1))
                return false;
        }
        return true;
    }

    // The units go from seconds to nanoseconds, and the default is milliseconds.
    std::int8_t scale_of(std::size_t field) const {
        constexpr int kind_of_field = 2;
        constexpr int type_of_field = 3;
        constexpr int duration = 18;
        if (at<std::uint8_t>(member(field, kind_of_field)) != duration)
            return -1;
        const std::size_t unit = member(follow(member(field, type_of_field)), 0);
        return static_cast<std::int8_t>(3 * (unit != absent ? at<std::uint16_t>(unit) % 4 : 1));
    }

    Host& host_;
    std::string_view bytes_;
    std::size_t fields_ = 0;
    Buffer<std::int8_t> scales_;
};

} // namespace

void mark_durations(Host& host, std::string_view base64, std::span<Leaf> leaves) {
    const std::span<const std::int8_t> scales = ArrowSchema(host, from_base64(host, base64)).read_scales();
    for (std::size_t i = 0; i < leaves.size() && scales.size() == leaves.size(); i++) {
        if (ValueType& type = leaves[i].type; type.logical == Logical::integer && type.is_signed)
            type.duration_scale = scales[i];
    }
}

} // namespace parallel_copy::parquet
