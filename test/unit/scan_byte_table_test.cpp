#include "scan_checks.hpp"

#include "pure/scan/byte_table.hpp"

#include <gtest/gtest.h>

#include <random>

namespace parallel_copy {
namespace {

using scan_checks::supported_kernels;

// Of one, two or three bytes.
std::string text_of(unsigned byte) {
    return byte < 0x80 ? std::string(1, static_cast<char>(byte))
                       : std::string{static_cast<char>(byte), '\x81', '\xFE'}.substr(0, 1 + byte % 3);
}

ByteTable table_without(unsigned refused) {
    ByteTable table;
    for (unsigned byte = 1; byte < 256; ++byte)
        EXPECT_TRUE(byte == refused || table.define(byte, text_of(byte)));
    return table;
}

TEST(ByteTable, KeepsAsciiApart) {
    ByteTable table;
    EXPECT_FALSE(table.define('a', "b"));
    EXPECT_FALSE(table.define('a', "aa"));
    for (const char* text : {"", "\"", "\x81\\", "\xF0\x9F\x98\x80"})
        EXPECT_FALSE(table.define(0x80, text));
    EXPECT_EQ(convertible_prefix(table, "a\x80", 2, Kernel::automatic), 1U);
}

TEST(ByteTable, StopsAtEachRefusedByteInAnyPlace) {
    for (unsigned code = 0x7F; code < 256; ++code) {
        const unsigned refused = code < 0x80 ? 0 : code;
        const ByteTable table = table_without(refused);
        std::vector<char> others;
        for (unsigned byte = 255; byte > 0; --byte) {
            if (byte != refused)
                others.push_back(static_cast<char>(byte));
        }
        for (const Kernel kernel : supported_kernels()) {
            ASSERT_EQ(convertible_prefix(table, others.data(), others.size(), kernel), others.size());
            for (std::size_t place = 0; place < others.size(); ++place) {
                std::vector<char> bytes = others;
                bytes[place] = static_cast<char>(refused);
                ASSERT_EQ(convertible_prefix(table, bytes.data(), bytes.size(), kernel), place) << refused;
            }
        }
    }
}

// The buffers are no larger than promised, so that a sanitizer sees any access beyond them.
TEST(ByteTable, ConvertsTextOfAnySizeAndDensity) {
    const ByteTable table = table_without(0);
    std::mt19937 random(1);
    for (std::size_t size = 0; size < 400; ++size) {
        for (const unsigned percent : {0, 3, 30, 100, 101}) {
            std::vector<char> bytes(size);
            std::string expected;
            for (char& byte : bytes) {
                const unsigned usual = random() % 100 < percent ? 0x80 + random() % 128 : 1 + random() % 127;
                const unsigned code = percent > 100 ? 0x80 : usual; // That one grows the most.
                byte = static_cast<char>(code);
                expected += text_of(code);
            }
            for (const Kernel kernel : supported_kernels()) {
                std::vector<char> out(ByteTable::room_for(size));
                const std::size_t written = convert_bytes(table, bytes.data(), size, out.data(), kernel);
                ASSERT_EQ(std::string(out.data(), written), expected) << size << " " << percent;
            }
        }
    }
}

} // namespace
} // namespace parallel_copy
