#include "pure/parquet/page.hpp"

#include "pure/parquet/codecs.hpp"

#include "pure/base/no_server.hpp"

namespace parallel_copy::parquet {
namespace {

Encoding read_encoding(Thrift& thrift) {
    return static_cast<Encoding>(std::min(thrift.count(), std::uint32_t(Encoding::unknown)));
}

void read_details(Thrift& thrift, PageKind kind, PageHeader& header) {
    const bool is_v2 = kind == PageKind::data_v2;
    thrift.structure([&](int id) {
        if (id == 1)
            header.entries = thrift.count();
        else if (id == (is_v2 ? 4 : 2))
            header.encoding = read_encoding(thrift);
        else if (kind == PageKind::data && (id == 3 || id == 4))
            (id == 3 ? header.definition_encoding : header.repetition_encoding) = read_encoding(thrift);
        else if (is_v2 && (id == 5 || id == 6))
            (id == 5 ? header.definition_size : header.repetition_size) = thrift.count();
        else if (is_v2 && id == 7)
            header.is_compressed = thrift.boolean();
    });
}

// Memory is given beyond what any page could need only as far as this one proves to need it.
bool unpack(Host& host, const PageHeader& header, Codec codec, std::span<const char> stored,
            Buffer<char>& content) {
    constexpr std::size_t growth = 8;
    const std::size_t levels = std::size_t{header.repetition_size} + header.definition_size;
    const std::size_t claimed = header.size - levels;
    for (std::size_t trusted = usual_max_expansion * stored.size();; trusted *= growth) {
        // One more byte shows a result that is too large.
        const std::size_t room = trusted < claimed ? trusted : claimed + 1;
        char* out = std::copy_n(stored.data(), levels, content.renew(host, levels + room));
        const std::optional<std::size_t> size = decompress(host, codec, stored.subspan(levels), {out, room});
        if (size == claimed)
            return true;
        if (size != room || room > claimed)
            return host.fail("A page cannot be decompressed.");
        host.allow_interrupt();
    }
}

} // namespace

bool read_page_header(Host& host, std::uint64_t offset, PageHeader& header) {
    header = {};
    std::uint32_t kind = UINT32_MAX;
    PageKind details = PageKind::other;
    Thrift thrift(host, offset, host.size());
    thrift.structure([&](int id) {
        if (id == 1) {
            kind = thrift.count();
        } else if (id == 2 || id == 3) {
            (id == 2 ? header.size : header.stored_size) = thrift.count();
        } else if (id == 4) {
            header.checksum = static_cast<std::uint32_t>(thrift.integer());
        } else if (id >= 5 && id <= 8) {
            details = static_cast<PageKind>(id - 5);
            if (details != PageKind::other)
                read_details(thrift, details, header);
        }
    });
    header.kind = details;
    header.offset = thrift.offset();
    if (host.has_failed())
        return false;
    if (kind != static_cast<std::uint32_t>(details))
        return host.fail("A page has an invalid header.");
    if (header.end() > host.size() || std::size_t{header.repetition_size} + header.definition_size >
                                          std::min(header.size, header.stored_size))
        return host.fail("A page claims an impossible size.");
    return true;
}

bool load_page(Host& host, const PageHeader& header, Codec codec, Buffer<char>& content) {
    if (std::max(header.size, header.stored_size) > max_page_size)
        return host.fail("A page is larger than 1 GB.", FaultKind::too_large);
    // Where there are no values, some writers compress nothing.
    const bool is_plain = codec == Codec::none || !header.is_compressed ||
                          header.stored_size == header.repetition_size + header.definition_size;
    if (is_plain && header.size != header.stored_size)
        return host.fail("A page claims an impossible size.");
    const std::span<char> stored(
        is_plain ? content.renew(host, header.size) : host.page_room(header.stored_size), header.stored_size);
    host.read(header.offset, stored);
    if (header.checksum && *header.checksum != page_checksum(stored))
        return host.fail("A page does not match its checksum.");
    return is_plain || unpack(host, header, codec, stored, content);
}

} // namespace parallel_copy::parquet
