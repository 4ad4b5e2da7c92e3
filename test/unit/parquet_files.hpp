// Makes Parquet files by hand, such as no writer would, and describes what the reader finds in them.
#pragma once

#include "pure/parquet/assembler.hpp"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace parallel_copy::parquet::files {

class MemoryHost final : public Host {
public:
    explicit MemoryHost(std::string content) : Host(content.size()), content_(std::move(content)) {}

    void read(std::uint64_t offset, std::span<char> bytes) override {
        if (offset + bytes.size() > content_.size())
            std::abort();
        content_.copy(bytes.data(), bytes.size(), offset);
    }
    void* allocate(std::size_t size) override {
        largest_allocation = std::max(largest_allocation, size);
        auto memory = std::make_unique<char[]>(size);
        void* address = memory.get();
        memory_[address] = std::move(memory);
        return address;
    }
    void release(void* memory) override { memory_.erase(memory); }

    std::size_t largest_allocation = 0;

private:
    std::string content_;
    std::map<void*, std::unique_ptr<char[]>> memory_;
};

inline std::string varint(std::uint64_t number) {
    std::string bytes;
    for (; number >= 0x80; number >>= 7)
        bytes += static_cast<char>(number | 0x80);
    return bytes + static_cast<char>(number);
}

// These make the fields of a Thrift structure.
inline std::string field(int id, char type, const std::string& value) {
    return type + varint(2 * id) + value;
}

inline std::string number(int id, std::uint64_t value) {
    return field(id, 6, varint(2 * value));
}

inline std::string structure(int id, const std::string& fields) {
    return field(id, 12, fields + '\0');
}

inline std::string structures(int id, const std::vector<std::string>& elements) {
    std::string bytes = '\xfc' + varint(elements.size());
    for (const std::string& element : elements)
        bytes += element + '\0';
    return field(id, 9, bytes);
}

inline std::string with_length(const std::string& bytes) {
    const auto size = static_cast<std::uint32_t>(bytes.size());
    return std::string(reinterpret_cast<const char*>(&size), sizeof(size)) + bytes;
}

enum Repetition { required, optional, repeated };
enum Converted { map = 1, list = 3 };

inline std::string named(const std::string& name, int repetition) {
    return number(3, repetition) + field(4, 8, varint(name.size()) + name);
}

inline std::string leaf(const std::string& name, int repetition, Physical type = Physical::int32) {
    return named(name, repetition) + number(1, static_cast<int>(type));
}

inline std::string group(const std::string& name, int repetition, int children, int converted = 0) {
    return named(name, repetition) + number(5, children) + (converted != 0 ? number(6, converted) : "");
}

inline std::string page(PageKind kind, const std::string& details, const std::string& content,
                        std::size_t size) {
    return number(1, static_cast<int>(kind)) + number(2, size) + number(3, content.size()) +
           structure(5 + static_cast<int>(kind), details) + '\0' + content;
}

inline std::string data_details(std::size_t entries, Encoding values = Encoding::plain,
                                Encoding levels = Encoding::rle) {
    return number(1, entries) + number(2, static_cast<int>(values)) + number(3, static_cast<int>(levels)) +
           number(4, static_cast<int>(levels));
}

struct Column {
    std::string pages;
    std::size_t entries;
    Codec codec = Codec::none;
};

// Of one field and one row group.
inline std::string file(std::vector<std::string> elements, const std::vector<Column>& columns,
                        std::size_t rows) {
    std::string bytes = "PAR1";
    std::vector<std::string> chunks;
    for (const Column& column : columns) {
        chunks.push_back(structure(3, number(4, static_cast<int>(column.codec)) + number(5, column.entries) +
                                          number(9, bytes.size())));
        bytes += column.pages;
    }
    elements.insert(elements.begin(), group("schema", required, 1));
    const std::string footer =
        structures(2, elements) + structures(4, {structures(1, chunks) + number(3, rows)}) + '\0';
    return bytes + footer + with_length(footer).substr(0, 4) + "PAR1";
}

inline std::string describe(const Schema& schema, const Part& part) {
    if (part.is_null)
        return "null";
    if (part.node->shape == Shape::value)
        return schema.type_of(*part.node).is_by_reference() ? std::string(part.value().bytes())
                                                            : std::to_string(part.value().number());
    std::string text;
    for (const Part* inner = &part + 1; inner != part.next(); inner = inner->next())
        text += (inner == &part + 1 ? "" : " ") + describe(schema, *inner);
    return part.node->shape == Shape::list ? '[' + text + ']' : '{' + text + '}';
}

using Rows = std::vector<std::string>;

// The first field's first rows, or in the end a fault. If it "jumps", it seeks each row from the last one.
inline Rows read_rows(MemoryHost& host, std::size_t batch_size = 2, bool jumps = false) {
    constexpr std::uint64_t most_rows = 64;
    Footer footer;
    RowGroup rows;
    if (!read_footer(host, Extent::all, footer) || !read_row_group(host, footer, footer.first_group, rows))
        return {host.fault().problem};
    if (footer.schema.fields.empty() || footer.schema.fields[0].problem != nullptr)
        return {footer.schema.fields.empty() ? "" : footer.schema.fields[0].problem};

    Rows texts;
    Assembler assembler(host, footer.schema, footer.schema.fields[0], batch_size);
    const std::uint64_t count = std::min(rows.rows, most_rows);
    bool is_good = assembler.begin(rows);
    for (std::uint64_t row = 0; is_good && row < count; row++) {
        const Part* part =
            (!jumps || assembler.seek(count - 1)) && assembler.seek(row) ? assembler.read_row() : nullptr;
        is_good = part != nullptr;
        if (is_good)
            texts.push_back(describe(footer.schema, *part));
    }
    if (!is_good)
        texts.emplace_back(host.fault().problem);
    return texts;
}

} // namespace parallel_copy::parquet::files
