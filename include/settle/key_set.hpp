// The values of a foreign key, as strings of bytes, and a set of them within a limit of memory. Keys that
// are equal may differ as bytes, which only costs a second look-up.
#pragma once

#include "model/load_plan.hpp"

namespace parallel_copy {

// Replaces "key" with the listed columns of the row.
void serialize_key(TupleTableSlot* row, std::span<const AttrNumber> columns, Array<char>& key);

// Returns false if the row's nulls exempt it from the constraint.
bool serialize_foreign_key(TupleTableSlot* row, const ForeignKeyPlan& plan, Array<char>& key);

class KeySet {
public:
    explicit KeySet(std::size_t max_bytes) : max_bytes_(std::min<std::size_t>(max_bytes, MaxAllocSize)) {}

    bool contains(std::span<const char> key) const;
    // Returns false if the key was there. A set that is full forgets all keys first.
    bool insert(std::span<const char> key);
    bool has_forgotten() const { return has_forgotten_; }

private:
    // A key of this size, which is that of one integer, is its own digest and costs no second cache miss.
    // That of any other is its hash and size.
    using Digest = std::array<uint32, 3>;
    static constexpr uint32 key_is_digest = UINT32_MAX;

    struct Slot {
        Digest digest;
        uint32 end; // Of the key in bytes_, or key_is_digest. 0 if the slot is free.
    };

    static Digest digest_of(std::span<const char> key);
    static std::size_t home_of(const Digest& digest);
    Slot& find(std::span<const char> key, const Digest& digest) const;
    void grow();

    std::size_t max_bytes_;
    MemoryContext context_ = CurrentMemoryContext;
    Array<Slot> slots_;
    Array<char> bytes_;
    std::size_t count_ = 0;
    bool has_forgotten_ = false;
};

} // namespace parallel_copy
