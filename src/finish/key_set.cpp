#include "finish/key_set.hpp"

extern "C" {
#include "common/hashfn.h"
#include "utils/datum.h"
}

namespace parallel_copy {
namespace {

uint32 hash_of(std::span<const char> key) {
    return hash_bytes(reinterpret_cast<const unsigned char*>(key.data()), static_cast<int>(key.size()));
}

} // namespace

void serialize_key(TupleTableSlot* row, std::span<const AttrNumber> columns, Array<char>& key) {
    key.clear();
    for (AttrNumber attribute : columns) {
        Form_pg_attribute column = TupleDescAttr(row->tts_tupleDescriptor, attribute - 1);
        bool null = false;
        Datum value = slot_getattr(row, attribute, &null);
        if (!null && column->attlen == -1)
            value = PointerGetDatum(PG_DETOAST_DATUM(value));
        char* out = key.extend(datumEstimateSpace(value, null, column->attbyval, column->attlen));
        datumSerialize(value, null, column->attbyval, column->attlen, &out);
    }
}

bool serialize_foreign_key(TupleTableSlot* row, const ForeignKeyPlan& plan, Array<char>& key) {
    std::span<const AttrNumber> columns(plan.columns.data(), plan.column_count);
    auto nulls = std::count_if(columns.begin(), columns.end(),
                               [&](AttrNumber attribute) { return slot_attisnull(row, attribute); });
    // Under MATCH FULL a key that is partly null finds no parent, and so reaches the server's check.
    if (plan.match_full ? nulls == plan.column_count : nulls > 0)
        return false;
    serialize_key(row, columns, key);
    return true;
}

KeySet::Slot& KeySet::find(std::span<const char> key, uint32 hash) const {
    for (std::size_t i = hash;; i++) {
        Slot& slot = slots_[i & (slots_.size() - 1)];
        if (slot.end == 0)
            return slot;
        if (slot.hash != hash)
            continue;
        uint32 size = 0;
        std::memcpy(&size, &bytes_[slot.end], sizeof(size));
        if (size == key.size() && std::memcmp(&bytes_[slot.end - size], key.data(), size) == 0)
            return slot;
    }
}

bool KeySet::contains(std::span<const char> key) const {
    return count_ > 0 && find(key, hash_of(key)).end != 0;
}

bool KeySet::insert(std::span<const char> key) {
    if (2 * count_ >= slots_.size())
        grow();
    uint32 hash = hash_of(key);
    Slot* slot = &find(key, hash);
    if (slot->end != 0)
        return false;

    if (bytes_.size() + count_ * 4 * sizeof(Slot) > max_bytes_) {
        std::fill(slots_.begin(), slots_.end(), Slot{});
        bytes_.clear();
        count_ = 0;
        has_forgotten_ = true;
        slot = &find(key, hash);
    }
    bytes_.append(key);
    *slot = {hash, static_cast<uint32>(bytes_.size())};
    bytes_.append(bytes_of(static_cast<uint32>(key.size())));
    count_++;
    return true;
}

void KeySet::grow() {
    Array<Slot> old = std::exchange(slots_, Array<Slot>(context_));
    slots_.resize(std::max<std::size_t>(2 * old.size(), 64));
    std::fill(slots_.begin(), slots_.end(), Slot{});
    for (const Slot& slot : old) {
        std::size_t i = slot.hash;
        while (slot.end != 0 && slots_[i & (slots_.size() - 1)].end != 0)
            i++;
        if (slot.end != 0)
            slots_[i & (slots_.size() - 1)] = slot;
    }
    old.release();
}

} // namespace parallel_copy
