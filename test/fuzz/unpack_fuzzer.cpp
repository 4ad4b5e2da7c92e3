// What is recognised, decompressed or transcoded must not depend on the pieces in which the input comes.
#include "scan_fuzz_input.hpp"
#include "unit/unpack_decompressor_checks.hpp"

#include <array>

namespace parallel_copy {
namespace {

using namespace unpack_checks;

void require(bool holds, const char* claim) {
    if (holds)
        return;
    std::fprintf(stderr, "untrue: %s\n", claim);
    std::abort();
}

void check_signatures(std::string_view input, Pieces pieces) {
    const Signature whole = recognise(input, true);
    require(whole.packing != Packing::undecided, "the whole input decides");
    require((whole.description == nullptr) == (whole.packing == Packing::plain),
            "all but plain is described");
    require((whole.remedy != nullptr) == (whole.packing == Packing::unreadable),
            "the unreadable has a remedy");
    const bool is_text = std::all_of(input.begin(), input.end(), [](char byte) {
        return byte == '\n' || byte == '\t' || (byte >= ' ' && byte <= '~');
    });
    require(!is_text || whole.packing == Packing::plain, "text is plain");

    const std::string_view start = input.substr(0, pieces.input);
    const Signature early = recognise(start, false);
    if (early.packing == Packing::undecided) {
        require(!is_text || start.find('\n') == std::string_view::npos || start.starts_with("BZh"),
                "a row of text does not wait");
    } else {
        require(early.description == whole.description, "an early signature stands");
    }
    const ByteOrderMark mark = recognise_mark(start, false);
    require(mark == ByteOrderMark::undecided ? start.size() < 4 : mark == recognise_mark(input, true),
            "an early mark stands");
}

void check_round_trip(Packing packing, std::string_view text, Pieces pieces) {
    const std::string first = pack(packing, text.substr(0, text.size() / 3));
    const std::string packed = first + pack(packing, text.substr(text.size() / 3));
    const Unpacked whole = unpack(packing, packed, pieces);
    require(whole.ending == Ending::whole && whole.text == text, "the text comes back");

    const std::size_t size = 1 + pieces.input * pieces.output % (packed.size() - 1);
    const Unpacked part = unpack(packing, std::string_view(packed).substr(0, size), pieces);
    require(part.ending == (size == first.size() ? Ending::whole : Ending::truncated),
            "truncation is noticed");
    require(text.starts_with(part.text), "a truncated stream gives a start of the text");
}

void check_any_stream(Packing packing, std::string_view input, Pieces pieces) {
    constexpr std::size_t longest_text = 1 << 16;
    const Unpacked at_once = unpack(packing, input, {}, longest_text);
    const Unpacked in_pieces = unpack(packing, input, pieces, longest_text);
    require(at_once.ending != Ending::stalled && in_pieces.ending != Ending::stalled, "there is progress");
    if (at_once.ending == Ending::too_long || in_pieces.ending == Ending::too_long)
        return;
    if (packing == Packing::gzip) {
        const std::optional<std::string> text = inflate_with_zlib(input, longest_text);
        require(!text || (at_once.ending == Ending::whole && at_once.text == *text), "zlib's text comes");
    }
    if (at_once.ending == Ending::whole && in_pieces.ending == Ending::whole)
        require(at_once.text == in_pieces.text, "the text is the same");
    else
        require(at_once.ending == in_pieces.ending, "the ending is the same");
}

} // namespace
} // namespace parallel_copy

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace parallel_copy;
    ScanFuzzInput input(data, size);
    const unsigned mode = input.take_byte();
    const Pieces pieces{input.take_byte() + 1, input.take_byte() + 1};
    const Packing packing = std::array{Packing::gzip, Packing::zstd, Packing::lz4}[mode / 4 % 3];
    const bool big_endian = mode / 4 % 2 != 0;

    switch (mode % 4) {
    case 0:
        check_signatures(input.rest(), pieces);
        break;
    case 1:
        require(transcode(input.rest(), big_endian, {pieces.input, pieces.output + 3}) ==
                    model_transcode(input.rest(), big_endian),
                "UTF-16 gives the model's UTF-8");
        break;
    case 2:
        check_round_trip(packing, input.rest(), pieces);
        break;
    default:
        check_any_stream(packing, input.rest(), pieces);
    }
    return 0;
}
