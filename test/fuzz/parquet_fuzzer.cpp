// No file may make the reader misbehave, and the rows of one that it accepts must not depend on how it is
// read.
#include "pure/parquet/values.hpp"
#include "pure/parquet/variant.hpp"
#include "unit/parquet_files.hpp"

namespace {

using namespace parallel_copy::parquet;
using namespace parallel_copy::parquet::files;

class Maker {
public:
    explicit Maker(std::string_view choices) : rest_(choices) {}

    // Chance alone would seldom get past the footer.
    std::string make_file() {
        const std::size_t rows = up_to(40);
        add_field(0);
        std::string content = file(elements_, columns_, rows);
        for (int changes = up_to(3); changes > 0; changes--) {
            const int page_of_bytes = up_to(255);
            content[(256 * page_of_bytes + up_to(255)) % content.size()] ^= static_cast<char>(1 << changes);
        }
        return content;
    }

private:
    std::string_view take(std::size_t size) {
        const std::string_view taken = rest_.substr(0, size);
        rest_.remove_prefix(taken.size());
        return taken;
    }

    int up_to(int most) { return rest_.empty() ? 0 : static_cast<std::uint8_t>(take(1)[0]) % (most + 1); }

    void add_field(int depth) {
        const std::string name = std::to_string(elements_.size());
        const int repetition = up_to(2);
        if (const int children = depth < 3 ? up_to(2) : 0) {
            elements_.push_back(group(name, repetition, children, up_to(3)));
            for (int i = 0; i < children; i++)
                add_field(depth + 1);
            return;
        }
        elements_.push_back(leaf(name, repetition, static_cast<Physical>(up_to(7))));
        elements_.back() += number(2, up_to(5));
        Column& column =
            columns_.emplace_back(Column{"", 0, static_cast<Codec>(std::max(up_to(31) - 24, 0))});
        for (int pages = 1 + up_to(2); pages > 0; pages--)
            add_page(column);
    }

    void add_page(Column& column) {
        const auto kind = static_cast<PageKind>(up_to(3));
        const int entries = up_to(40);
        const auto encoding = static_cast<Encoding>(up_to(9));
        std::string details =
            data_details(entries, encoding, up_to(1) == 0 ? Encoding::rle : Encoding::bit_packed);
        if (kind == PageKind::data_v2) {
            details = number(1, entries) + number(4, static_cast<int>(encoding)) + number(5, up_to(8));
            details += number(6, up_to(8));
        }
        const std::string content(take(up_to(255)));
        column.pages +=
            page(kind, details, content, column.codec == Codec::none ? content.size() : up_to(255));
        column.entries += kind == PageKind::data || kind == PageKind::data_v2 ? entries : 0;
    }

    std::string_view rest_;
    std::vector<std::string> elements_;
    std::vector<Column> columns_;
};

void read_file(const std::string& content) {
    MemoryHost host(content);
    MemoryHost again(content);
    const Rows rows = read_rows(host, max_batch_size);
    if (read_rows(again, 1, true) != rows && !host.has_failed() && !again.has_failed())
        std::abort();
}

void read_variant(std::string_view bytes, std::string_view metadata, int& budget) {
    Variant variant;
    if (--budget < 0 || !variant.parse(bytes))
        return;
    std::string_view name;
    for (std::uint32_t i = 0; i < variant.size(); i++) {
        if (variant.kind() == Variant::Kind::array || variant.name(i, metadata, name))
            read_variant(variant.element(i), metadata, budget);
    }
    if (variant.type().is_by_reference() && variant.value().bytes().end() > bytes.end() &&
        variant.type().logical != Logical::decimal)
        std::abort();
}

void read_value(const std::string& content) {
    const std::string padded = content + std::string(parallel_copy::input_padding, '\0');
    const Value value = Value::of(padded.data(), content.size());
    std::array<char, max_decimal_text> text;
    write_decimal({.physical = Physical::bytes, .scale = static_cast<int>(content.size() % 1001)}, value,
                  text.data());
    unscaled_of({.physical = Physical::bytes}, value);
    moment_of({.physical = Physical::int96}, value);
    int budget = 100;
    read_variant(value.bytes(), value.bytes().substr(content.size() / 2), budget);
}

} // namespace

// The input is tried as a file, as a value, and as the choices from which a file is made.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    const std::string content(reinterpret_cast<const char*>(bytes), size);
    read_value(content);
    read_file(content.starts_with("PAR1") ? content : Maker(content).make_file());
    return 0;
}
