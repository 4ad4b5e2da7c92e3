#include "settle/key_set.hpp"

extern "C" {
#include "common/hashfn.h"
#include "utils/datum.h"
}

namespace parallel_copy {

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

KeySet::Digest KeySet::digest_of(std::span<const char> key) {
    Digest digest{};
    if (key.size() == sizeof(digest))
        std::memcpy(digest.data(), key.data(), sizeof(digest));
    else
        digest = {
            hash_bytes(reinterpret_cast<const unsigned char*>(key.data()), static_cast<int>(key.size())),
            static_cast<uint32>(key.size())};
    return digest;
}

std::size_t KeySet::home_of(const Digest& digest) {
    return murmurhash32(digest[0] ^ murmurhash32(digest[1] ^ murmurhash32(digest[2])));
}

KeySet::Slot& KeySet::find(std::span<const char> key, const Digest& digest) const {
    bool is_digest = key.size() == sizeof(digest);
    for (std::size_t i = home_of(digest);; i++) {
        Slot& slot = slots_[i & (slots_.size() - 1)];
        if (slot.end == 0)
            return slot;
        if (slot.digest == digest && is_digest == (slot.end == key_is_digest) &&
            (is_digest || std::memcmp(&bytes_[slot.end - key.size()], key.data(), key.size()) == 0))
            return slot;
    }
}

bool KeySet::contains(std::span<const char> key) const {
    return count_ > 0 && find(key, digest_of(key)).end != 0;
}

bool KeySet::insert(std::span<const char> key) {
    if (2 * count_ >= slots_.size())
        grow();
    Digest digest = digest_of(key);
    Slot* slot = &find(key, digest);
    if (slot->end != 0)
        return false;

    if (bytes_.size() + count_ * 4 * sizeof(Slot) > max_bytes_) {
        std::fill(slots_.begin(), slots_.end(), Slot{});
        bytes_.clear();
        count_ = 0;
        has_forgotten_ = true;
        slot = &find(key, digest);
    }
    *slot = {digest, key_is_digest};
    if (key.size() != sizeof(digest)) {
        bytes_.append(key);
        slot->end = bytes_.size();
    }
    count_++;
    return true;
}

void KeySet::grow() {
    Array<Slot> old = std::exchange(slots_, Array<Slot>(context_));
    slots_.resize(std::max<std::size_t>(2 * old.size(), 64));
    std::fill(slots_.begin(), slots_.end(), Slot{});
    for (const Slot& slot : old) {
        if (slot.end == 0)
            continue;
        std::size_t i = home_of(slot.digest);
        while (slots_[i & (slots_.size() - 1)].end != 0)
            i++;
        slots_[i & (slots_.size() - 1)] = slot;
    }
    old.release();
}

} // namespace parallel_copy
