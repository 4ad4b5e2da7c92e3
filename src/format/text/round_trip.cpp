#include "format/text/round_trip.hpp"

#include "pure/base/big_endian.hpp"

extern "C" {
#include "catalog/namespace.h"
}

namespace parallel_copy {
namespace {

constexpr std::size_t cache_size = std::size_t{1} << 16;

// Every conversion leaves ASCII as it is.
std::size_t ascii_size(const char* bytes, std::size_t size) {
    std::size_t count = 0;
    for (uint64 word = 0; count + sizeof(word) <= size; count += sizeof(word)) {
        std::memcpy(&word, bytes + count, sizeof(word));
        if ((word & UINT64CONST(0x8080808080808080)) != 0)
            break;
    }
    while (count < size && !IS_HIGHBIT_SET(bytes[count]))
        count++;
    return count;
}

std::string_view first_character(int encoding, std::string_view text) {
    return text.substr(0, text.empty() ? 0 : pg_encoding_mblen(encoding, text.data()));
}

uint32 code_of(std::string_view character) {
    uint32 code = 0;
    for (char byte : character)
        code = code << BITS_PER_BYTE | static_cast<unsigned char>(byte);
    return code;
}

} // namespace

RoundTrip::RoundTrip(int encoding)
    : forward_(look_up(encoding, GetDatabaseEncoding())), backward_(look_up(GetDatabaseEncoding(), encoding)),
      is_always_faithful_(pg_encoding_max_length(encoding) == 1 && all_bytes_come_back()),
      text_sizes_(make_span<uint8>(is_always_faithful_ ? 0 : cache_size)),
      faithful_pairs_(make_span<uint64>(is_always_faithful_ ? 0 : cache_size)) {}

RoundTrip::Conversion RoundTrip::look_up(int from, int to) {
    Conversion conversion{from, to, {}};
    if (Oid function = FindDefaultConversionProc(from, to); OidIsValid(function))
        fmgr_info(function, &conversion.function);
    return conversion;
}

// pg_do_encoding_conversion_buf() would look the function up for each character.
std::string_view RoundTrip::convert(Conversion& conversion, std::string_view character) {
    if (!OidIsValid(conversion.function.fn_oid))
        return {};
    int size = static_cast<int>(character.size());
    Datum taken = FunctionCall6(&conversion.function, Int32GetDatum(conversion.from),
                                Int32GetDatum(conversion.to), PointerGetDatum(character.data()),
                                PointerGetDatum(result_.data()), Int32GetDatum(size), BoolGetDatum(true));
    return DatumGetInt32(taken) == size ? result_.data() : "";
}

bool RoundTrip::all_bytes_come_back() {
    for (int code = HIGHBIT; code <= UCHAR_MAX; code++) {
        auto byte = static_cast<char>(code);
        decltype(result_) text{};
        std::size_t size = convert(forward_, {&byte, 1}).copy(text.data(), text.size());
        if (size > 0 && back(first_character(forward_.to, {text.data(), size})) != std::string_view(&byte, 1))
            return false;
    }
    return true;
}

std::optional<RoundTrip::Sizes> RoundTrip::check_character(std::string_view source, std::string_view text) {
    std::string_view before = first_character(forward_.from, source);
    std::string_view after = first_character(forward_.to, text);
    uint32 code = code_of(before);
    uint64 pair = uint64{code} << 32 | code_of(after);
    // Characters of three bytes in UTF-8 seldom share a place.
    uint64& known = faithful_pairs_[(code + (code >> 16) * 0x1040) % cache_size];
    if (known != pair && back(after) != before)
        return std::nullopt;
    known = pair;
    // Only this encoding makes one character of two, so that the next one matters.
    if (before.size() == 2 && forward_.to != PG_EUC_JIS_2004)
        text_sizes_[code] = after.size();
    return Sizes{before.size(), after.size()};
}

RoundTrip::Sizes RoundTrip::faithful_start(std::string_view source, std::string_view text) {
    if (is_always_faithful_)
        return {source.size(), text.size()};
    Sizes done;
    while (done.source < source.size()) {
        const char* next = &source[done.source];
        std::size_t left = source.size() - done.source;
        Sizes step{2, left >= 2 ? text_sizes_[load_big_endian<uint16>(next)] : 0U};
        if (step.text == 0 && !IS_HIGHBIT_SET(*next)) {
            step.source = step.text = ascii_size(next, left);
        } else if (step.text == 0) {
            std::optional<Sizes> character = check_character({next, left}, text.substr(done.text));
            if (!character)
                break;
            step = *character;
        }
        done = {done.source + step.source, done.text + step.text};
    }
    return done;
}

RoundTrip::Sizes RoundTrip::first_piece(std::string_view source, std::string_view text) {
    std::string_view first = first_character(forward_.from, source);
    std::string_view alone = convert(forward_, first);
    if (!alone.empty() && text.starts_with(alone))
        return {first.size(), alone.size()};
    // A letter and a combining mark have become one character.
    return {first.size() + first_character(forward_.from, source.substr(first.size())).size(),
            first_character(forward_.to, text).size()};
}

} // namespace parallel_copy
