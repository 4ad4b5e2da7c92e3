// ISA-L, libzstd and liblz4 behind one interface, for Decompressor.
#pragma once

#include "pure/unpack/decompressor.hpp"

#include <cstddef>
#include <span>

namespace parallel_copy {

struct LibraryStep {
    std::size_t consumed = 0;
    std::size_t produced = 0;
    bool ended_member = false; // It is verified and all produced, and the context is ready for another.
    Decompressor::Status status = Decompressor::Status::good;
    const char* problem = nullptr; // A constant, which outlives the context.
};

struct DecompressorLibrary {
    void* (*open)(); // Null if out of memory.
    // Goes no further than the end of one member.
    LibraryStep (*run)(void* context, std::span<const char> input, std::span<char> output);
    void (*close)(void* context);
};

extern const DecompressorLibrary gzip_library;

// For gzip, zstd or lz4.
const DecompressorLibrary& library_for(Packing packing);

} // namespace parallel_copy
