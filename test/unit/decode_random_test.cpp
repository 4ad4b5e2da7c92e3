// The decoders accept exactly what the model accepts, with its results, whatever is in the padding.
#include "decode_field.hpp"

#include <gtest/gtest.h>

#include <random>

namespace parallel_copy {
namespace {

class RandomFields : public testing::Test {
protected:
    int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

    template <class T>
    T one_of(std::initializer_list<T> choices) {
        return choices.begin()[random_() % choices.size()];
    }

    std::string text_of(std::string_view alphabet, int size) {
        std::string text;
        while (size-- > 0)
            text += alphabet[random_() % alphabet.size()];
        return text;
    }

    // Narrow alphabets make carries, ties and groups of zeros common.
    std::string digits(int size) {
        return text_of(one_of({"0123456789", "0123456789", "09", "9", "0", "045"}), size);
    }
    std::string some_digits() { return digits(between(0, one_of({3, 9, 9, 20, 60}))); }
    std::string sign() { return one_of({"", "", "-", "+"}); }
    std::string two_digits(int high) { return std::to_string(100 + between(0, high)).substr(1); }

    std::string decimal() {
        std::string text = sign();
        text += some_digits();
        if (between(0, 3) > 0)
            text += "." + some_digits();
        if (between(0, 4) == 0) {
            text += one_of({"e", "E", "e-", "e+"});
            text += std::to_string(between(0, one_of({9, 50, 330})));
        }
        return text;
    }

    std::string clock(int last_hour, int parts) {
        std::string text = two_digits(last_hour);
        while (--parts > 0)
            text += ":" + two_digits(60);
        return text;
    }

    std::string timestamp() {
        std::string text = digits(4);
        text += "-" + two_digits(13);
        text += "-" + two_digits(32);
        if (between(0, 5) == 0)
            return text;
        text += one_of({" ", "T"});
        text += clock(24, one_of({2, 3, 3, 3}));
        if (between(0, 1) == 0)
            text += "." + digits(between(0, one_of({6, 7, 17})));
        text += one_of({"", "", "Z", "+", "-", " -"});
        if (text.ends_with('+') || text.ends_with('-'))
            text += between(0, 3) == 0 ? two_digits(16) + "30" : clock(16, between(1, 3));
        return text;
    }

    std::string binary_numeric() {
        const int count = between(0, one_of({4, 4, 32}));
        const int weight = one_of({between(-3, 4), between(-3, 4), between(-70, 70)});
        std::vector words = {
            count, weight, one_of({0, 0, 0x4000, 0x4000, 0xc000}),
            one_of({std::max(4 * (count - 1 - weight) + between(-4, 3), 0), between(0, 70)})};
        for (int i = 0; i < count; ++i)
            words.push_back(std::stoi(digits(4)));
        std::string field;
        for (const int word : words)
            field += {static_cast<char>(word >> 8), static_cast<char>(word)};
        return field;
    }

    // `fitting_percent` of the fields get a typmod that fits them.
    template <class Make>
    void check(int rounds, Make make, int fitting_percent = 0) {
        for (int round = 0; round < rounds; ++round) {
            std::string text = make();
            if (between(0, 3) == 0)
                damage(text);
            const std::int32_t typmod =
                between(0, 99) < fitting_percent ? fitting_typmod(text) : numeric_typmod();
            const PaddedField field(text, text_of("0159.-+:eZ \x80", 12));
            ASSERT_EQ(find_wrong_decoder(field, typmod), "")
                << testing::PrintToString(text) << ", typmod " << typmod;
        }
    }

private:
    std::int32_t numeric_typmod() {
        const int precision = between(1, one_of({20, 80}));
        const int scale = one_of({between(0, precision), between(0, 8), between(-3, 70)});
        return between(0, 2) == 0 ? -1 : decode_model::numeric_typmod(precision, scale);
    }

    // decode_numeric() has a path of its own for up to eight decimals that are just the column's scale.
    std::int32_t fitting_typmod(std::string_view text) {
        const std::size_t point = text.rfind('.');
        const int scale = point == std::string_view::npos ? 0 : static_cast<int>(text.size() - point - 1);
        if (scale > 8)
            return numeric_typmod();
        return decode_model::numeric_typmod(std::max(scale + between(-1, 10), 1), scale);
    }

    // Replaces, inserts or removes a byte, or cuts the text short.
    void damage(std::string& text) {
        const std::size_t place = random_() % (text.size() + 1);
        const std::string byte =
            one_of({text_of("09+-.,/:eETZ `g@G", 1), std::string(1, static_cast<char>(random_()))});
        const auto removed = one_of<std::size_t>({0, 1, 1, text.size()});
        text.replace(place, removed, one_of<std::string>({byte, byte, ""}));
    }

    std::mt19937 random_{1};
};

TEST_F(RandomFields, Integers) {
    check(30'000, [this] { return sign().append(digits(between(0, 21))); });
}

TEST_F(RandomFields, Decimals) {
    const auto make = [this] { return decimal(); };
    check(200'000, make, 50);
}

TEST_F(RandomFields, BinaryNumerics) {
    check(50'000, [this] { return binary_numeric(); });
}

TEST_F(RandomFields, Booleans) {
    check(20'000, [this] {
        std::string word = one_of({"t", "true", "y", "yes", "on", "1", "f", "false", "n", "no", "off", "0"});
        for (char& letter : word)
            letter = static_cast<char>(letter ^ one_of({0, 0x20}));
        return word;
    });
}

TEST_F(RandomFields, Timestamps) {
    check(100'000, [this] { return timestamp(); });
}

TEST_F(RandomFields, Uuids) {
    check(20'000, [this] {
        std::string text = text_of("0123456789abcdefABCDEF", 32);
        if (between(0, 2) > 0) {
            for (const std::size_t hyphen : {8, 13, 18, 23})
                text.insert(hyphen, "-");
        }
        return text;
    });
}

TEST_F(RandomFields, Strings) {
    check(5'000, [this] {
        std::string text;
        for (int left = between(0, one_of({8, 200})); left > 0; --left)
            text += one_of({"a", "\x7f", "\u0080", "\u00ff", "\u20ac", "\U0001f600"});
        return text;
    });
}

} // namespace
} // namespace parallel_copy
