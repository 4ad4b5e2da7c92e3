// Divides a segment of shared memory among the subsystems, each of which takes its own part. The same calls
// in the same order measure the segment, set it up, and find the parts again in a worker.
#pragma once

#include "server/postgres.hpp"

namespace parallel_copy {

class SharedLayout {
public:
    // Its parts must not be touched. Any aligned address will do.
    static SharedLayout measure() { return {BLCKSZ, false}; }
    static SharedLayout set_up(void* segment) { return {reinterpret_cast<uintptr_t>(segment), true}; }
    static SharedLayout find_in(void* segment) { return {reinterpret_cast<uintptr_t>(segment), false}; }

    // Each part begins on a cache line.
    template <class T>
    std::span<T> take(std::size_t count) {
        next_ = TYPEALIGN(64, next_);
        T* first = reinterpret_cast<T*>(next_);
        next_ += count * sizeof(T);
        if constexpr (std::is_class_v<T>) {
            for (std::size_t i = 0; constructs_ && i < count; i++)
                new (first + i) T;
        }
        return {first, count};
    }

    template <class T>
    T* take_one() {
        return take<T>(1).data();
    }

    std::size_t size() const { return next_ - start_; }

private:
    SharedLayout(uintptr_t start, bool constructs) : start_(start), next_(start), constructs_(constructs) {}

    uintptr_t start_;
    uintptr_t next_;
    bool constructs_;
};

} // namespace parallel_copy
