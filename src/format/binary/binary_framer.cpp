#include "format/binary/binary_framer.hpp"

#include "pure/base/big_endian.hpp"
#include "server/errors.hpp"

namespace parallel_copy {
namespace {

void skip_header(ByteStream& content) {
    constexpr std::string_view signature("PGCOPY\n\377\r\n\0", 11);
    auto take_word = [&](const char* complaint) {
        if (content.peek(sizeof(uint32)).size() < sizeof(uint32))
            raise_bad_format(complaint);
        auto word = load_big_endian<uint32>(content.unread().data());
        content.skip(sizeof(word));
        return word;
    };

    if (!content.peek(signature.size()).starts_with(signature))
        raise_bad_format("COPY file signature not recognized");
    content.skip(signature.size());
    if (take_word("invalid COPY file header (missing flags)") > UINT16_MAX)
        raise_bad_format("unrecognized critical flags in COPY file header");
    for (std::size_t left = take_word("invalid COPY file header (missing length)"); left > 0;) {
        std::size_t count = std::min(left, content.peek(1).size());
        if (count == 0)
            raise_bad_format("invalid COPY file header (wrong length)");
        content.skip(count);
        left -= count;
    }
}

} // namespace

BinaryFramer::BinaryFramer(const CutterContext& context)
    : input_(context.input), field_count_(context.statement.policy.rejects_rows
                                              ? BinarySplitter::any_count
                                              : static_cast<int>(context.statement.input.fields.size())),
      splitter_(field_count_) {}

// The server has read the header of the first file, unless the input has started over since.
void BinaryFramer::begin_file() {
    if (input_.file().content().position() == 0)
        input_.naming_file(input_.file_number(), [&] { skip_header(input_.file().content()); });
    splitter_ = BinarySplitter(field_count_);
}

// Reading a malformed row raises a more exact error first.
void BinaryFramer::raise_bad_framing(CutStatus /*status*/) const {
    raise_bad_format("unexpected EOF in COPY data");
}

} // namespace parallel_copy
