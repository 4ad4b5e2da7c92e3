// What the reader of one Parquet file needs from its user: bytes and memory.
//
// A function that meets a fault notes it here and returns false. The user's functions may leave by a long
// jump, so all objects of this folder are trivially destructible, and the user frees all memory at once.
#pragma once

#include "pure/scan/syntax.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>

namespace parallel_copy::parquet {

enum class FaultKind : std::uint8_t {
    none,
    not_parquet,
    truncated,
    damaged,
    encrypted,
    unsupported,
    too_large,
    out_of_memory
};

struct Fault {
    FaultKind kind = FaultKind::none;
    const char* problem = ""; // A sentence.
};

class Host;

// A growing array. Its elements are followed by input_padding bytes that may be read and written.
template <class T>
class Buffer {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    // Neither keeps nor initialises the elements.
    T* renew(Host& host, std::size_t size);
    // Adds elements without initialising them, and returns the first.
    T* extend(Host& host, std::size_t count) {
        if (data_ == nullptr || size_ + count > capacity_) [[unlikely]]
            grow(host, 2 * size_ + count);
        size_ += count;
        return data_ + size_ - count;
    }
    void push(Host& host, const T& value) { *extend(host, 1) = value; }
    void clear() { size_ = 0; }

    T* data() const { return data_; }
    std::size_t size() const { return size_; }
    T& operator[](std::size_t i) const { return data_[i]; }
    std::span<T> span() const { return {data_, size_}; }

private:
    void grow(Host& host, std::size_t capacity);

    T* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

class Host {
public:
    // The bytes lie within the file.
    virtual void read(std::uint64_t offset, std::span<char> bytes) = 0;
    // Never returns null.
    virtual void* allocate(std::size_t size) = 0;
    virtual void release(void* memory) = 0;
    // Called now and then in long loops.
    virtual void allow_interrupt() {}

    std::uint64_t size() const { return size_; }
    // At least one byte from an offset within the file. They last until the next call.
    std::string_view window_at(std::uint64_t offset);
    // For a page as the file has it.
    char* page_room(std::size_t size) { return page_.renew(*this, size); }

    // Returns false. The first fault counts.
    bool fail(const char* problem, FaultKind kind = FaultKind::damaged);
    bool has_failed() const { return fault_.kind != FaultKind::none; }
    const Fault& fault() const { return fault_; }
    void forget_fault() { fault_ = {}; }

protected:
    explicit Host(std::uint64_t size) : size_(size) {}
    ~Host() = default;

private:
    std::uint64_t size_;
    Fault fault_;
    Buffer<char> window_;
    std::uint64_t window_offset_ = 0;
    Buffer<char> page_;
};

template <class T>
T* Buffer<T>::renew(Host& host, std::size_t size) {
    size_ = 0;
    if (data_ == nullptr || size > capacity_)
        grow(host, size + size / 8);
    size_ = size;
    return data_;
}

template <class T>
void Buffer<T>::grow(Host& host, std::size_t capacity) {
    void* larger = host.allocate(capacity * sizeof(T) + input_padding);
    if (data_ != nullptr) {
        std::memcpy(larger, data_, size_ * sizeof(T));
        host.release(data_);
    }
    data_ = static_cast<T*>(larger);
    capacity_ = capacity;
}

} // namespace parallel_copy::parquet
