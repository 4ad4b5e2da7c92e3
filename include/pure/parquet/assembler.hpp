// Puts a field's value for each row together from the entries of its leaves.
#pragma once

#include "pure/parquet/column_reader.hpp"

namespace parallel_copy::parquet {

inline constexpr std::size_t max_parts = std::size_t{1} << 25;

// A value is listed depth first. The parts of a map are its keys and values in turn.
struct Part {
    const Node* node;
    std::uint64_t word;
    std::uint32_t size; // Of bytes, or else the number of the parts that lie within this one.
    bool is_null;

    Value value() const { return {word, size}; }
    // For a list, map or structure, the first part within it is the one that follows.
    const Part* next() const { return this + 1 + (node->shape == Shape::value ? 0 : size); }
};

class Assembler {
public:
    // The field must have no problem.
    Assembler(Host& host, const Schema& schema, const Node& field, std::size_t batch_size);

    bool begin(const RowGroup& group);
    bool seek(std::uint64_t row);
    // Returns null after a fault. The parts last until the next call.
    const Part* read_row();

private:
    struct Cursor {
        ColumnReader reader;
        std::size_t entry = 0; // In the reader's batch.
        std::size_t count = 0;
        const Value* value = nullptr;
        std::uint64_t rows = 0; // That have begun.

        bool has_entry() { return entry < count || refill(); }
        bool refill();
        std::uint8_t definition() const { return reader.definitions()[entry]; }
        std::uint8_t repetition() const { return reader.repetitions()[entry]; }
        void advance();
        bool seek(std::uint64_t row);
    };

    std::span<Cursor> cursors_of(const Node& node) const;
    bool add(const Node& node, std::uint8_t least_definition, std::uint8_t repetition);
    bool add_children(const Node& node, std::uint8_t definition, std::uint8_t repetition);
    bool add_value(const Node& node, Cursor& cursor);
    bool pass(const Node& node, std::uint8_t definition, std::uint8_t repetition);
    bool end_row();
    bool fail();

    Host& host_;
    const Schema& schema_;
    const Node& field_;
    std::span<Cursor> cursors_;
    std::uint64_t group_rows_ = 0;
    Buffer<Part> parts_;
    Buffer<char> bytes_; // A row may span pages.
};

} // namespace parallel_copy::parquet
