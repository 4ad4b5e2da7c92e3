// Runs the decoders of array elements, bytea, addresses and times, and describes each result as text.
#pragma once

#include "pure/decode/array.hpp"
#include "pure/decode/hex.hpp"
#include "pure/decode/network.hpp"
#include "pure/decode/styled_times.hpp"

#include "padded.hpp"

#include <string>

namespace parallel_copy {

class OtherField : Padded {
public:
    static constexpr const char* declined = "declined";

    explicit OtherField(std::string_view field, std::string_view garbage = "1") : Padded(field, garbage) {}

    [[nodiscard]] std::string elements() const {
        std::string out;
        return add_elements(text(), out) > 0 ? out : declined;
    }

    // The sizes, and then the elements.
    [[nodiscard]] std::string nested_elements() const {
        std::string_view rest = text();
        std::vector<int> sizes(std::min(rest.find_first_not_of('{'), max_array_dimensions));
        std::string shape;
        std::string out;
        auto read = [&](std::string_view list) { return add_elements(list, out); };
        if (sizes.empty() || !take_nested_lists(rest, sizes, read) || !rest.empty())
            return declined;
        for (const int size : sizes)
            shape += '[' + std::to_string(size) + ']';
        return shape + out;
    }

    [[nodiscard]] std::string bare_elements() const {
        std::string out;
        for (ElementSplitter splitter(text()); !splitter.is_done(); splitter.pass(splitter.peek_bare()))
            out += std::string(splitter.peek_bare()) + ',';
        return out;
    }

    [[nodiscard]] std::string hex() const {
        std::vector<char> out(size() / 2 + digits::word_size);
        return decode_hex(data(), size(), out.data()) ? std::string(out.data(), size() / 2) : declined;
    }

    [[nodiscard]] std::string address() const {
        NetworkAddress out{};
        if (!decode_address(text(), out))
            return declined;
        return std::string(out.bytes.begin(), out.bytes.begin() + out.size) + '/' +
               std::to_string(out.prefix_bits) + (out.is_network() ? " network" : "");
    }

    [[nodiscard]] std::string date(FirstField first) const {
        std::int32_t days = 0;
        return decode_styled_date(text(), first, days) ? std::to_string(days) : declined;
    }

    [[nodiscard]] std::string timestamp(FirstField first) const {
        StyledTimestamp out{};
        if (!decode_styled_timestamp(text(), first, out))
            return declined;
        return std::to_string(out.local) + (out.has_offset ? " " + std::to_string(out.offset) : "") +
               std::string(out.zone);
    }

    [[nodiscard]] std::string time() const {
        std::int64_t microseconds = 0;
        return decode_time(text(), microseconds) ? std::to_string(microseconds) : declined;
    }

    [[nodiscard]] std::string interval() const {
        ParsedInterval out{};
        if (!decode_interval(text(), out))
            return declined;
        return std::to_string(out.months) + ' ' + std::to_string(out.days) + ' ' +
               std::to_string(out.microseconds);
    }

private:
    // Returns their number, or zero to decline.
    static int add_elements(std::string_view list, std::string& out) {
        using Found = ElementSplitter::Found;
        std::vector<char> room(list.size() + input_padding);
        int count = 0;
        for (ElementSplitter splitter(list); !splitter.is_done(); ++count) {
            std::string_view element;
            const Found found = splitter.take(element, room.data());
            if (found == Found::unusual)
                return 0;
            out += found == Found::null ? "-" : '<' + std::string(element) + '>';
        }
        return count;
    }

    [[nodiscard]] std::string_view text() const { return {data(), size()}; }
};

} // namespace parallel_copy
