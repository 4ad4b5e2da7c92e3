// The regression tests compare with the server. These show that usual documents are not just declined.
#include "decode_json_model.hpp"

#include <gtest/gtest.h>

namespace parallel_copy::json_model {
namespace {

constexpr std::array documents = {
    "{}",
    "[[], {}, [[{}]], 1]",
    R"({"b": 1, "a": [true, false, null], "ab": {"": ""}, "zz": "text"})",
    "{ \"a\"\t:\n\"x\" ,\r\"b\" : [ 1 , \"y\" ] }",
    R"({"a":1,"b":2,"a":{"a":3,"a":4}})",
    R"({"\u0061": 1, "a": 2, "\"": "\\", "\/": "\b\f\n\r\t\u00e9\ud83d\ude00"})",
    "[0, -0.0, 1.50, 10000, 1E+2, 1.5e-3, 123456789012345678901234567890.5]",
    "true",
    "null",
    "-10.5e1",
    R"("a\u00e9\"")",
    " 1 ",
    "\t{} ",
};

TEST(Json, DecodesUsualDocuments) {
    for (const char* text : documents) {
        EXPECT_TRUE(describe_decoded(text)) << text;
        EXPECT_EQ(describe_decoded(text), TextReader::describe(text)) << text;
    }
}

TEST(Json, AgreesWithTheModelAfterAnyEditOfOneCharacter) {
    for (const std::string original : documents) {
        for (std::size_t place = 0; place <= original.size(); ++place) {
            for (const char* added :
                 {"", "{", "}", "[", "]", "\"", ",", ":", "\\", " ", "\f", "0", ".", "e", "-", "d"}) {
                for (const std::size_t dropped : {0, 1}) {
                    const std::string text = std::string(original).replace(place, dropped, added);
                    for (const char* garbage : {",", "]", "}"})
                        ASSERT_EQ(describe_decoded(text, garbage), TextReader::describe(text)) << text;
                }
            }
        }
    }
}

TEST(Json, HasRoomForWhatGrowsMost) {
    for (const char* element : {"1,", "1.1,", "[],", "[1],", "\"a\",1,"}) {
        std::string text = "[";
        for (int i = 0; i < 1000; ++i)
            text += element;
        text += "1]";
        EXPECT_EQ(describe_decoded(text), TextReader::describe(text)) << element;
    }
}

TEST(Json, DeclinesSeveralValuesDeepNestingAndBadBytes) {
    for (const std::string& text : {std::string(), std::string("1,2"), std::string("1],[2"),
                                    std::string("[\"\xff\"]"), std::string(65, '[') + std::string(65, ']')})
        EXPECT_FALSE(describe_decoded(text)) << text;
}

TEST(Json, LeavesUnicodeEscapesToOtherEncodings) {
    const std::unique_ptr<JsonParser> parser(JsonParser::make(false));
    for (const auto& [text, is_taken] : {std::pair(R"(["\u00e9"])", false), std::pair(R"(["\n"])", true)}) {
        const Padded field(text);
        std::vector<char> room(JsonParser::room_for(field.size()));
        EXPECT_EQ(parser->write_jsonb({field.data(), field.size()}, room.data()) > 0, is_taken) << text;
    }
}

} // namespace
} // namespace parallel_copy::json_model
