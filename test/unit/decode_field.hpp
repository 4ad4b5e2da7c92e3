// Runs the decoders on a field, and gives their results in the forms that decode_model.hpp uses.
#pragma once

#include "pure/decode/boolean.hpp"
#include "pure/decode/characters.hpp"
#include "pure/decode/datetime.hpp"
#include "pure/decode/floating.hpp"
#include "pure/decode/integer.hpp"
#include "pure/decode/numeric.hpp"
#include "pure/decode/uuid.hpp"

#include "decode_model.hpp"
#include "padded.hpp"

namespace parallel_copy {

class PaddedField : Padded {
public:
    explicit PaddedField(std::string_view text, std::string_view garbage = "7") : Padded(text, garbage) {}

    [[nodiscard]] std::string_view text() const { return {data(), size()}; }

    template <class Int>
    [[nodiscard]] std::optional<Int> integer() const {
        Int value = 0;
        return decode_integer(data(), size(), value) ? std::optional(value) : std::nullopt;
    }

    [[nodiscard]] std::optional<bool> boolean() const {
        bool value = false;
        return decode_bool(data(), size(), value) ? std::optional(value) : std::nullopt;
    }

    template <class Float>
    [[nodiscard]] std::optional<std::uint64_t> floating() const {
        Float value = 0;
        if (!decode_float(data(), size(), value))
            return std::nullopt;
        return std::bit_cast<std::uint64_t>(static_cast<double>(value));
    }

    [[nodiscard]] std::optional<std::string> numeric(std::int32_t typmod) const {
        std::array<char, max_numeric_size + 16> out{};
        return stored(out.data(), decode_numeric(data(), size(), typmod, out.data()));
    }

    [[nodiscard]] std::optional<std::string> binary_numeric(std::int32_t typmod) const {
        std::array<char, max_numeric_size + 16> out{};
        return stored(out.data(), receive_numeric(data(), size(), typmod, out.data()));
    }

    [[nodiscard]] std::optional<std::int32_t> date() const {
        std::int32_t days = 0;
        return decode_date(data(), size(), days) ? std::optional(days) : std::nullopt;
    }

    [[nodiscard]] std::optional<decode_model::Timestamp> timestamp() const {
        ParsedTimestamp parsed{};
        if (!decode_timestamp(data(), size(), parsed))
            return std::nullopt;
        return std::tuple(parsed.local, parsed.offset, parsed.has_offset, parsed.zulu, parsed.t_separator);
    }

    [[nodiscard]] std::optional<std::string> uuid() const {
        std::array<unsigned char, 16> out{};
        if (!decode_uuid(data(), size(), out.data()))
            return std::nullopt;
        return std::string(out.begin(), out.end());
    }

    [[nodiscard]] std::size_t characters() const { return count_utf8_characters(data(), size()); }

private:
    static std::optional<std::string> stored(const char* bytes, std::size_t length) {
        return length == 0 ? std::nullopt : std::optional(std::string(bytes, length));
    }
};

// Gives the field to every decoder. Returns the type of the first that disagrees with the model, or "".
inline std::string_view find_wrong_decoder(const PaddedField& field, std::int32_t numeric_typmod) {
    namespace model = decode_model;
    const std::string_view text = field.text();
    const std::pair<std::string_view, bool> agreements[] = {
        {"smallint", field.integer<std::int16_t>() == model::integer<std::int16_t>(text)},
        {"integer", field.integer<std::int32_t>() == model::integer<std::int32_t>(text)},
        {"bigint", field.integer<std::int64_t>() == model::integer<std::int64_t>(text)},
        {"boolean", field.boolean() == model::boolean(text)},
        {"real", field.floating<float>() == model::floating<float>(text)},
        {"double precision", field.floating<double>() == model::floating<double>(text)},
        {"numeric", field.numeric(numeric_typmod) == model::numeric(text, numeric_typmod)},
        {"binary numeric",
         field.binary_numeric(numeric_typmod) == model::binary_numeric(text, numeric_typmod)},
        {"date", field.date() == model::date(text)},
        {"timestamp", field.timestamp() == model::timestamp(text)},
        {"uuid", field.uuid() == model::uuid(text)},
        {"characters", field.characters() == model::characters(text)},
    };
    for (const auto& [type, agrees] : agreements) {
        if (!agrees)
            return type;
    }
    return "";
}

} // namespace parallel_copy
