// All that the generic algorithms use and that does not depend on the CPU.
//
// A kernel's source file includes this before it selects its instruction set. An inline function that was
// first seen after that point would be compiled for the set, and the linker might pick that copy for all.
#pragma once

#include "pure/scan/kernels/escapes.hpp"
#include "pure/scan/kernels/masks.hpp"
#include "pure/scan/kernels/shuffles.hpp"
#include "pure/scan/kernels/table.hpp"

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
