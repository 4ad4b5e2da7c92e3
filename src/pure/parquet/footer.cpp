#include "pure/parquet/footer.hpp"

#include "pure/base/digits.hpp"
#include "pure/parquet/arrow_schema.hpp"

#include <array>
#include <utility>

#include "pure/base/no_server.hpp"

namespace parallel_copy::parquet {
namespace {

constexpr std::string_view plain_magic = "PAR1";
constexpr std::string_view encrypted_magic = "PARE";
constexpr std::size_t magic_size = 4;
constexpr std::size_t tail_size = 8; // The footer's size, and the magic again.

bool find_footer(Host& host, std::uint64_t& start) {
    if (host.size() == 0)
        return host.fail("It is empty.", FaultKind::truncated);
    const std::string_view head = host.window_at(0).substr(0, magic_size);
    if (head == encrypted_magic)
        return host.fail("Its footer is encrypted.", FaultKind::encrypted);
    if (!plain_magic.starts_with(head))
        return host.fail("It does not begin with \"PAR1\".", FaultKind::not_parquet);

    std::array<char, tail_size> tail{};
    if (host.size() >= magic_size + tail_size)
        host.read(host.size() - tail_size, tail);
    if (!std::string_view(tail.data(), tail.size()).ends_with(plain_magic))
        return host.fail("It does not end with \"PAR1\".", FaultKind::truncated);
    const std::uint64_t size = digits::load<std::uint32_t>(tail.data());
    if (size > host.size() - magic_size - tail_size)
        return host.fail("Its footer claims to be larger than the file.");
    start = host.size() - tail_size - size;
    return true;
}

void read_column_metadata(Thrift& thrift, const Leaf& leaf, ColumnChunk& column) {
    std::uint64_t dictionary = 0;
    std::uint64_t string_bytes = 0;
    thrift.structure([&](int id) {
        if (id == 1 && thrift.count() != static_cast<std::uint32_t>(leaf.type.physical))
            column.fault = {FaultKind::damaged, "A row group and the schema disagree about a type."};
        else if (id == 4)
            column.codec = static_cast<Codec>(std::min(thrift.count(), std::uint32_t(Codec::unknown)));
        else if (id == 5)
            column.entries = thrift.large_count();
        else if (id == 6)
            column.decoded_size = std::max<std::int64_t>(thrift.integer(), 0);
        else if (id == 9)
            column.start = thrift.large_count();
        else if (id == 11)
            dictionary = std::max<std::int64_t>(thrift.integer(), 0);
        else if (id == 16)
            thrift.structure(
                [&](int size) { string_bytes = size == 1 ? thrift.large_count() : string_bytes; });
    });
    // Some writers give 0 for a page that there is not.
    if (dictionary >= magic_size && (dictionary < column.start || column.start == 0))
        column.start = dictionary;
    column.decoded_size = std::max(column.decoded_size, string_bytes);
}

ColumnChunk read_column(Thrift& thrift, const Leaf& leaf) {
    ColumnChunk column;
    thrift.structure([&](int id) {
        if (id == 1 && !thrift.string_is(""))
            column.fault = {FaultKind::unsupported, "Its columns are kept in other files."};
        else if (id == 3)
            read_column_metadata(thrift, leaf, column);
        else if (id == 8 || id == 9)
            column.fault = {FaultKind::encrypted, "A column that is to be loaded is encrypted."};
    });
    return column;
}

void read_groups(Host& host, Thrift& thrift, Footer& footer) {
    thrift.list([&] {
        if (footer.groups++ == 0)
            footer.first_group = thrift.offset();
        std::uint64_t rows = 0;
        thrift.structure([&](int id) { rows = id == 3 ? thrift.large_count() : rows; });
        if (__builtin_add_overflow(footer.rows, rows, &footer.rows))
            host.fail("It claims an impossible number of rows.");
    });
}

void read_properties(Host& host, Thrift& thrift, Schema& schema) {
    bool has_arrow_schema = false;
    thrift.list([&] {
        bool is_arrow_schema = false;
        thrift.structure([&](int id) {
            if (id == 1)
                is_arrow_schema = thrift.string_is("ARROW:schema");
            else if (id == 2 && is_arrow_schema && !std::exchange(has_arrow_schema, true))
                mark_durations(host, thrift.string(), schema.leaves);
        });
    });
}

} // namespace

bool read_footer(Host& host, Extent extent, Footer& footer) {
    std::uint64_t start = 0;
    if (!find_footer(host, start))
        return false;
    footer = {.end = host.size() - tail_size};
    Thrift thrift(host, start, footer.end);
    bool has_schema = false;
    bool has_groups = false;
    bool has_properties = false;
    std::uint64_t claimed_rows = 0;
    thrift.structure([&](int id) {
        if (id == 2 && !has_schema) {
            has_schema = read_schema(host, thrift, footer.schema);
        } else if (id == 3) {
            claimed_rows = thrift.large_count();
        } else if (id == 4 && !has_groups) {
            has_groups = true;
            read_groups(host, thrift, footer);
        } else if (id == 5 && !std::exchange(has_properties, true)) {
            read_properties(host, thrift, footer.schema);
        }
        if (has_schema && extent == Extent::schema)
            thrift.stop();
    });
    if (!has_schema || (extent == Extent::all && !has_groups))
        return host.fail("Its footer is incomplete.");
    // Some writers leave the total at 0.
    if (extent == Extent::all && claimed_rows != 0 && claimed_rows != footer.rows)
        return host.fail("Its row groups do not have the number of rows that it claims.");
    return !host.has_failed();
}

bool read_row_group(Host& host, const Footer& footer, std::uint64_t offset, RowGroup& group) {
    const std::span<const Leaf> leaves = footer.schema.leaves;
    const char* mismatch = "A row group does not have the columns of the schema.";
    group.rows = 0;
    group.columns.clear();
    Thrift thrift(host, offset, footer.end);
    thrift.structure([&](int id) {
        if (id == 1) {
            thrift.list([&] {
                if (group.columns.size() < leaves.size() || host.fail(mismatch))
                    group.columns.push(host, read_column(thrift, leaves[group.columns.size()]));
            });
        } else if (id == 3) {
            group.rows = thrift.large_count();
        }
    });
    group.next = thrift.offset();
    return !host.has_failed() && (group.columns.size() == leaves.size() || host.fail(mismatch));
}

} // namespace parallel_copy::parquet
