#include "pure/parquet/assembler.hpp"

#include <new>

#include "pure/base/no_server.hpp"

namespace parallel_copy::parquet {

bool Assembler::Cursor::refill() {
    entry = 0;
    count = reader.available();
    if (count == 0 || !reader.read(count)) {
        count = 0;
        return false;
    }
    value = reader.values().data();
    return true;
}

void Assembler::Cursor::advance() {
    rows += repetition() == 0 ? 1 : 0;
    value += definition() == reader.leaf().max_definition ? 1 : 0;
    entry++;
}

bool Assembler::Cursor::seek(std::uint64_t row) {
    for (; entry < count && rows <= row; advance()) {
        if (rows == row && repetition() == 0)
            return true;
    }
    entry = count = 0;
    rows = row;
    return reader.seek(row);
}

Assembler::Assembler(Host& host, const Schema& schema, const Node& field, std::size_t batch_size)
    : host_(host), schema_(schema), field_(field) {
    const std::size_t count = field.end_leaf - field.first_leaf;
    cursors_ = {static_cast<Cursor*>(host.allocate(count * sizeof(Cursor))), count};
    for (std::size_t i = 0; i < count; i++)
        new (&cursors_[i]) Cursor{ColumnReader(host, schema.leaves[field.first_leaf + i], batch_size)};
}

bool Assembler::fail() {
    return host_.fail("The levels of a nested value contradict each other.");
}

std::span<Assembler::Cursor> Assembler::cursors_of(const Node& node) const {
    return cursors_.subspan(node.first_leaf - field_.first_leaf, node.end_leaf - node.first_leaf);
}

bool Assembler::begin(const RowGroup& group) {
    group_rows_ = group.rows;
    const ColumnChunk* chunk = &group.columns[field_.first_leaf];
    for (Cursor& cursor : cursors_) {
        cursor.entry = cursor.count = cursor.rows = 0;
        if (!cursor.reader.begin(*chunk++, group.rows))
            return false;
    }
    return true;
}

bool Assembler::seek(std::uint64_t row) {
    return std::ranges::all_of(cursors_, [&](Cursor& cursor) { return cursor.seek(row); });
}

const Part* Assembler::read_row() {
    parts_.clear();
    bytes_.clear();
    if (!add(field_, 0, 0) || !end_row())
        return nullptr;
    // The bytes have stopped moving.
    for (Part& part : bytes_.data() != nullptr ? parts_.span() : std::span<Part>()) {
        if (part.node->shape == Shape::value && schema_.type_of(*part.node).is_by_reference())
            part.word += reinterpret_cast<std::uintptr_t>(bytes_.data());
    }
    return parts_.data();
}

// No entry may be lost, between rows or after the last.
bool Assembler::end_row() {
    for (Cursor& cursor : cursors_) {
        if (cursor.reader.leaf().max_repetition == 0 || !cursor.has_entry())
            continue;
        if (cursor.repetition() != 0)
            return fail();
        if (cursor.rows == group_rows_)
            return host_.fail("A column has more rows than its row group.");
    }
    return !host_.has_failed();
}

// The first leaf says what comes next, and the others must agree.
bool Assembler::add(const Node& node, std::uint8_t least_definition, std::uint8_t repetition) {
    Cursor& first = cursors_[node.first_leaf - field_.first_leaf];
    if (!first.has_entry())
        return host_.fail("A column has fewer rows than its row group.");
    const std::uint8_t definition = first.definition();
    if (definition < least_definition || first.repetition() != repetition)
        return fail();
    if (parts_.size() == max_parts)
        return host_.fail("A nested value has more than 33,554,432 parts.", FaultKind::too_large);
    if (node.shape == Shape::value && definition >= node.present)
        return add_value(node, first);

    const std::size_t own = parts_.size();
    parts_.push(host_, {&node, 0, 0, definition < node.present});
    const bool is_repeated = node.shape == Shape::list || node.shape == Shape::map;
    const auto filled = static_cast<std::uint8_t>(node.present + (is_repeated ? 1 : 0));
    if (definition < filled)
        return pass(node, definition, repetition);
    if (!add_children(node, filled, repetition))
        return false;
    while (is_repeated && first.has_entry() && first.repetition() == node.repetition) {
        if (!add_children(node, filled, node.repetition))
            return false;
    }
    parts_[own].size = parts_.size() - own - 1;
    return true;
}

bool Assembler::add_children(const Node& node, std::uint8_t definition, std::uint8_t repetition) {
    return std::ranges::all_of(node.children,
                               [&](const Node& child) { return add(child, definition, repetition); });
}

bool Assembler::add_value(const Node& node, Cursor& cursor) {
    Value value = *cursor.value;
    if (cursor.reader.leaf().type.is_by_reference()) {
        const std::size_t offset = bytes_.size();
        if (offset + value.size > max_page_size)
            return host_.fail("A nested value is larger than 1 GB.", FaultKind::too_large);
        std::memcpy(bytes_.extend(host_, value.size), value.data(), value.size);
        value.word = offset;
    }
    parts_.push(host_, {&node, value.word, value.size, false});
    cursor.advance();
    return true;
}

// A null or an empty list has one entry in each leaf.
bool Assembler::pass(const Node& node, std::uint8_t definition, std::uint8_t repetition) {
    for (Cursor& cursor : cursors_of(node)) {
        if (!cursor.has_entry() || cursor.definition() != definition || cursor.repetition() != repetition)
            return fail();
        cursor.advance();
    }
    return true;
}

} // namespace parallel_copy::parquet
