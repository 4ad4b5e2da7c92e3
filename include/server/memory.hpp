// Objects and containers that live in memory contexts, and so need no destructor.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

template <class T, class... Args>
T* make(Args&&... args) {
    static_assert(std::is_trivially_destructible_v<T>);
    std::size_t room = sizeof(T) + alignof(T);
    void* place = reinterpret_cast<void*>(TYPEALIGN(alignof(T), palloc(room)));
    return new (place) T(std::forward<Args>(args)...);
}

// The elements are zeroed.
template <class T>
std::span<T> make_span(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= MAXIMUM_ALIGNOF);
    return {static_cast<T*>(palloc_extended(count * sizeof(T), MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO)), count};
}

// A growing array in the context that was current when it was made. A copy shares its storage.
template <class T>
class Array {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= MAXIMUM_ALIGNOF);

public:
    Array() : context_(CurrentMemoryContext) {}
    explicit Array(MemoryContext context) : context_(context) {}

    T& push(const T& value) { return *new (extend(1)) T(value); }

    void append(std::span<const T> values) {
        if (!values.empty())
            std::memcpy(static_cast<void*>(extend(values.size())), values.data(), values.size_bytes());
    }

    // Adds elements without initialising them, and returns the first.
    T* extend(std::size_t count) {
        reserve(size_ + count);
        size_ += count;
        return data_ + size_ - count;
    }

    void reserve(std::size_t capacity) {
        if (unlikely(capacity > capacity_))
            grow(capacity);
    }

    void resize(std::size_t size) {
        reserve(size);
        size_ = size;
    }

    void clear() { size_ = 0; }

    void release() {
        if (data_ != nullptr)
            pfree(static_cast<void*>(data_));
        *this = Array(context_);
    }

    std::size_t size() const { return size_; }
    std::size_t capacity() const { return capacity_; }
    bool empty() const { return size_ == 0; }
    T* data() const { return data_; }
    T* begin() const { return data_; }
    T* end() const { return data_ + size_; }
    T& back() const { return data_[size_ - 1]; }
    T& operator[](std::size_t i) const { return data_[i]; }
    std::span<T> span() const { return {data_, size_}; }

private:
    [[gnu::noinline]] void grow(std::size_t needed) {
        std::size_t capacity = std::max({needed, capacity_ + capacity_ / 2, std::size_t{8}});
        std::size_t bytes = capacity * sizeof(T);
        data_ = static_cast<T*>(data_ == nullptr ? MemoryContextAllocHuge(context_, bytes)
                                                 : repalloc_huge(static_cast<void*>(data_), bytes));
        capacity_ = capacity;
    }

    MemoryContext context_;
    T* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

// Hands out aligned pieces that never move, with no header for each.
class Arena {
public:
    static constexpr std::size_t block_size = std::size_t{128} * 1024;

    // Returns room for up to "size" bytes, of which commit() keeps the first part.
    char* reserve(std::size_t size) {
        Assert(size <= block_size);
        if (unlikely(size > static_cast<std::size_t>(limit_ - next_)))
            next_block();
        return next_;
    }

    void commit(std::size_t size) { next_ += MAXALIGN(size); }

    char* allocate(std::size_t size) {
        char* piece = reserve(size);
        commit(size);
        return piece;
    }

    std::size_t bytes_in_use() const { return blocks_in_use_ * block_size; }

    // Keeps up to "retained" bytes for reuse, as fresh memory costs a fault for each page.
    void reset(std::size_t retained) {
        while (blocks_.size() * block_size > retained) {
            pfree(blocks_.back());
            blocks_.resize(blocks_.size() - 1);
        }
        blocks_in_use_ = 0;
        next_ = limit_ = nullptr;
    }

private:
    [[gnu::noinline]] void next_block() {
        if (blocks_in_use_ == blocks_.size())
            blocks_.push(static_cast<char*>(MemoryContextAlloc(context_, block_size)));
        next_ = blocks_[blocks_in_use_++];
        limit_ = next_ + block_size;
    }

    MemoryContext context_ = CurrentMemoryContext;
    Array<char*> blocks_;
    std::size_t blocks_in_use_ = 0;
    char* next_ = nullptr;
    char* limit_ = nullptr;
};

// AllocSetContextCreate() insists on a literal name, which C++ cannot prove to it.
inline MemoryContext make_context(const char* literal_name) {
    return AllocSetContextCreateInternal(CurrentMemoryContext, literal_name, ALLOCSET_DEFAULT_SIZES);
}

template <class T>
std::span<const char> bytes_of(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

template <class T>
std::span<const char> bytes_of(std::span<T> values) {
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

// Adds to a list of C strings, which a plan can hold.
inline void append_string(Array<char>& strings, std::string_view text) {
    strings.append(text);
    strings.push('\0');
}

// Removes the first of such a list.
inline std::string_view take_string(std::span<const char>& strings) {
    std::string_view first(strings.data());
    strings = strings.subspan(first.size() + 1);
    return first;
}

// The bytes must be suitably aligned.
template <class T>
std::span<const T> values_in(std::span<const char> bytes) {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

} // namespace parallel_copy
