#include "types.hpp"

#include <algorithm>
#include <stdexcept>

namespace differential {
namespace {

Strings list(std::string_view spellings) {
    return split(spellings, '|');
}

Type make(const std::string& sql, Family family, std::string_view unusual, std::string_view invalid,
          std::string_view odd_binary_hex = "00") {
    Type type;
    type.sql = sql;
    type.base = sql.substr(0, sql.find('('));
    type.family = family;
    type.unusual = list(unusual);
    type.invalid = list(invalid);
    for (const std::string& hex : list(odd_binary_hex))
        type.odd_binary.push_back(from_hex(hex));
    return type;
}

Type integer(const char* sql, int digits, const char* limits, const char* beyond_limits, int server_version) {
    Type type = make(sql, Family::integer, "0|-0|+0|+7|007| 12|12 |\t-3\n|00000000000000000000000042|-1",
                     "| |-|+|--1|1.0|1e3|1 2|12a|- 1|0x|1__0|_1|1_|99999999999999999999999",
                     "|01|0001|00000001|0000000000000001");
    type.length = digits;
    append(type.unusual, list(limits));
    append(type.invalid, list(beyond_limits));
    append(server_version >= 16 ? type.unusual : type.invalid, list("0x1F|-0X7f|0o17|0b101|1_000"));
    return type;
}

Type floating(const char* sql, const char* limits, const char* beyond_limits) {
    Type type = make(sql, Family::floating,
                     "0|-0|-0.0|+1.5|.5|5.|1E5|1e+05|1e-5| 2.5 |NaN|nan|Infinity|-Infinity|inf|+INF|-inf|"
                     "0x1p3|0e999999|16777217|9007199254740993|1.00000005960464477539062500000001|"
                     "0.1000000000000000055511151231257827021181583404541015625|7.038531e-26",
                     "| |.|e5|1e|1e+|1.2.3|1,5|infinit|nanx|+-1|1f|1_0|1e999|-1e999|1e-999",
                     "|7fc00001|ffc00000|7f800001|00000001|7ff8000000000001|fff0000000000001");
    append(type.unusual, list(limits));
    append(type.invalid, list(beyond_limits));
    return type;
}

Type numeric(int precision, int scale, int server_version) {
    // A binary numeric is a digit count, weight, sign and display scale, then digits in base 10000.
    Type type = make(precision == 0 ? "numeric" : fill("numeric({},{})", {precision, scale}), Family::numeric,
                     "0|-0|-0.000|+0.0|.0|0.| 0 |000.000|0e5|0e-5|1e-30|-1e-30|NaN|nan",
                     "| |.|-|1e|e1|1.2.3|1,000|1 0|+NaN|1e1000000|1e-20000|$1|1._5",
                     "|0000000000000000|0000000540000002|000200010000000000000007|000200000000000000070000|"
                     "000200000000000100011387|00010000000000002710|0001000000000000ffff|00000000c0000000|"
                     "00000000d0000000|0000000012340000|00010000000040000001|00020000000000000001|"
                     "00017fff000000000001|00018000000000000001|00010000c00000000001");
    type.length = precision;
    type.scale = scale;
    const Strings infinities = list("Infinity|-Infinity|inf|+inf");
    if (precision == 0) {
        append(type.unusual, infinities);
        append(type.unusual, list("1e3|1.50E+2|12e-1|9999|10000|0.0001|0.00001|99999999.99990000|1e63|1e64|"
                                  "1e255|1e256|1e-63|1e-64|1e-300|18446744073709551616|+.5|00012.3400"));
        append(server_version >= 16 ? type.unusual : type.invalid, list("0xFF|0b11|1_000.000_1"));
        return type;
    }
    append(type.invalid, infinities);
    // The largest value, then the digit that decides whether rounding overflows.
    const auto scaled = [scale](const std::string& units, const std::string& beyond) {
        if (scale < 0)
            return fill("{}.{}e{}", {units, beyond, -scale});
        const std::size_t whole_digits = std::max<std::size_t>(units.size(), scale) - scale;
        const std::string fraction = units.substr(whole_digits);
        return fill("{}.{}{}{}", {units.substr(0, whole_digits), std::string(scale - fraction.size(), '0'),
                                  fraction, beyond});
    };
    const std::string nines(precision, '9');
    append(type.unusual, {scaled(nines, ""), "-" + scaled(nines, "4999"), scaled(nines.substr(1), "5"),
                          scaled("0", "5"), "-" + scaled("0", "5"), "-" + scaled("0", "49")});
    append(type.invalid, {scaled(nines, "5"), "-" + scaled(nines, "50"), scaled("1" + nines, "")});
    return type;
}

Type date() {
    return make(
        "date", Family::date,
        "0001-01-01|9999-12-31|2000-02-29|1999-12-31|2000-01-01|1582-10-10|10000-01-01|5874897-12-31|"
        "4713-11-24 BC|0001-12-31 BC|infinity|-infinity|epoch|20240229|2024-2-9| 2024-02-09 |01/02/03|"
        "2024/02/09|January 8, 1999|1999-Jan-08|1999.008|J2451187|2024-02-09 12:00:00|0099-01-02",
        "|0000-01-01|2023-02-29|1900-02-29|2024-13-01|2024-00-10|2024-04-31|2024-01-00|2024-01|"
        "5874898-01-01|2024-01-01x|13/13/2024|25/12/2024|12/25/2024|2024-0a-01|-2024-01-01",
        "|7fffffff|80000000|7ffffffe|80000001|7fda970c|7fda970d|ffda97a7|ffda97a6");
}

Type timestamp(const std::string& name, int precision) {
    return make(
        precision < 0 ? name : fill("{}({})", {name, precision}),
        name == "timestamp" ? Family::timestamp : Family::timestamptz,
        "0001-01-01 00:00:00|9999-12-31 23:59:59.999999|1999-12-31 23:59:59.5|2000-01-01 00:00:00.5|"
        "1969-12-31 23:59:59.9995|2024-02-29 24:00:00|2016-12-31 23:59:60|2024-01-01 00:00:00.0000005|"
        "2024-01-01 00:00:00.9999995|2024-01-01 00:00:00.1234565|2024-01-01T01:02:03Z|2024-01-01t01:02:03z|"
        "2024-01-01 01:02|2024-01-01|2024-01-01 1:2:3|2024-01-01  01:02:03 |2024-01-01 01:02:03.|"
        "2024-01-01 01:02:03+15:59|2024-01-01 01:02:03-00|2024-01-01 01:02:03+0530|2024-01-01 01:02:03 +5|"
        "2024-01-01 01:02:03-03:30:15|2024-07-01 01:02:03 EST|2024-07-01 01:02:03 Europe/Paris|"
        "2024-01-01 01:02:03 PM|20240101T010203|01/02/03 04:05:06|0044-03-15 12:00:00 BC|infinity|-infinity|"
        "epoch|294276-12-30 00:00:00|1883-11-18 12:01:00|1800-01-01 00:00:00|2038-01-19 03:14:08|"
        "2500-07-01 12:00:00|2011-12-30 12:00:00|2024-03-10 02:30:00|2024-11-03 01:30:00",
        "|2023-02-29 00:00:00|2024-01-01 24:00:01|2024-01-01 25:00:00|2024-01-01 00:60:00|2024-01-01 "
        "00:00:61|"
        "2024-01-01 23:59:60.5|0000-01-01 00:00:00|2024-01-01 00:00:00+16|2024-01-01 00:00:00+05:60|"
        "2024-01-01 00:00:00+|2024-01-01 00:00:00 Nowhere/Land|294277-01-02 00:00:00|2024-01-01 00|"
        "2024-01-01X00:00:00|2024-01-01 00:00:00.1.2|25/12/2024 00:00|12:00:00",
        "|7fffffffffffffff|8000000000000000|7ffffffffffffffe|7fffff5bb3b29fff|7fffff5bb3b2a000|"
        "fd0f7cc1411fa000|fd0f7cc1411f9fff|fffffffffff85ee0");
}

Type uuid() {
    return make("uuid", Family::uuid,
                "00000000-0000-0000-0000-000000000000|FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF|"
                "{0123abcd-4567-89ef-ABCD-0123456789aB}|0123abcd456789efabcd0123456789ab|"
                "0123-abcd-4567-89ef-abcd-0123-4567-89ab",
                "|0123abcd-4567-89ef-abcd-0123456789a|0123abcd-4567-89ef-abcd-0123456789abc|"
                "0123abcg-4567-89ef-abcd-0123456789ab|0123abc-d4567-89ef-abcd-0123456789ab|"
                " 0123abcd-4567-89ef-abcd-0123456789ab|{0123abcd-4567-89ef-abcd-0123456789ab");
}

Type string(const std::string& name, int length) {
    Type type = make(length == 0 ? name : fill("{}({})", {name, length}), Family::string,
                     "| |\\|\"|,|\n|\r|\t|.", std::string(length + 1, 'x'), "00|610062|ff|c3|eda080|e282");
    type.length = length;
    if (length == 0 || length > 5)
        append(type.unusual, list("\\.|\\N|NULL|\\D|\n\\.\n|\r\n|\"\"|a  |  a|\\\\"));
    if (length > 0) {
        append(type.unusual,
               {std::string(length, 'x'), std::string(length, 'x') + "   ", std::string(length + 2, ' ')});
        append(type.invalid, {std::string(length, 'x') + " y", std::string(length, ' ') + "\t"});
    }
    return type;
}

Type user_defined(const char* sql, const char* base, const char* valid, const char* invalid) {
    Type type = make(sql, Family::listed, valid, invalid);
    type.base = base;
    type.user_defined = true;
    type.rejects_null = type.sql == "word";
    return type;
}

std::vector<Type> types_without_typmods(int version) {
    return {
        integer("int2", 4, "32767|-32768", "32768|-32769", version),
        integer("int4", 9, "2147483647|-2147483648", "2147483648|-2147483649|4294967297", version),
        integer("int8", 18, "9223372036854775807|-9223372036854775808",
                "9223372036854775808|-9223372036854775809|18446744073709551617", version),
        floating("float4", "3.4028235e38|1.17549435e-38|1e-45|1e-40", "3.4028236e38|1e39|1e-46"),
        floating("float8", "1.7976931348623157e308|2.2250738585072011e-308|5e-324|1e23", "1.8e308|2e-324"),
        numeric(0, 0, version),
        make("bool", Family::listed, "t|f|t|f|true|false|TRUE|False|1|0|y|n|yes|no|on|off|of|tr|fal| t |\tno",
             "| |o|2|truee|tf|01|-1|nope", "|02|ff|0001"),
        date(),
        timestamp("timestamp", -1),
        timestamp("timestamptz", -1),
        uuid(),
        string("text", 0),
        string("varchar", 0),
        string("bpchar", 0),
        make("bytea", Family::bytea, R"(|\x|\x00|\xDE AD|abc|\000\377|a\\b)", R"(\x0|\xzz|\9|\400|\)"),
        make("jsonb", Family::jsonb, R"(null|{}|[]|1.50|"a\nb"|"\u00e9"| {"a":1,"a":2} |[[["\\"]]])",
             R"(|{|{"a"}|[1,]|tru|"\u0000"|'a')", "|01|0231|017b"),
        make("int4[]", Family::array, "{}|{NULL}|{{1,2},{3,4}}|[0:1]={1,2}|{ 1 , \"2\" }",
             "|{|{1,}|{a}|{{1},{2,3}}|1"),
        make("text[]", Family::array, R"({}|{""}|{NULL,"NULL"}|{"a,b","c\"d"}|{a\\b})", R"(|{"a}|{a}b)"),
        make("interval", Family::listed,
             "1 day|-1 mon 2 days|01:02:03.456|P1Y2M3DT4H|@ 3 hours ago|1-2|0|1.5 weeks|178000000 years",
             "|1 eon|179000000 years|1:2:3:4"),
        user_defined("mood", "mood", "sad|ok|happy|so, \"so\"", "|OK| ok|angry"),
        user_defined("positive", "int4", "1|2|77| 5|2147483647", "0|-1|x"),
        user_defined("word", "text", "a|word|two words|exactly 12 c|padded         ",
                     "forbidden|thirteen char"),
        user_defined("price", "numeric", "0|1.005|19.99|999999.994|-0.004", "-0.005|999999.995|free"),
    };
}

const std::vector<Type>& cached_types(int server_version) {
    // A run talks to one server.
    static const std::vector<Type> types = types_without_typmods(server_version);
    return types;
}

} // namespace

Type random_type(Random& random, int server_version) {
    switch (random.below(16)) {
    case 0:
    case 1: {
        const int precision = random.pick({1, 2, 4, 5, 9, 12, 15, 18, 19, 20, 38, 60});
        const bool odd_scale = random.percent(15);
        return numeric(precision,
                       odd_scale ? random.pick({-3, -1, precision + 2}) : random.between(0, precision),
                       server_version);
    }
    case 2: {
        const char* name = random.pick({"timestamp", "timestamptz"});
        return timestamp(name, random.between(0, 6));
    }
    case 3:
    case 4: {
        const char* name = random.pick({"varchar", "char"});
        return string(name, random.pick({1, 2, 3, 8, 25, 126, 127, 300}));
    }
    case 5:
        return string("text", 0);
    default:
        return random.pick(cached_types(server_version));
    }
}

Type named_type(const std::string& sql, int server_version) {
    for (const Type& type : cached_types(server_version))
        if (type.sql == sql)
            return type;
    throw std::logic_error("unknown type " + sql);
}

bool holds_large_values(const Type& type) {
    return (type.family == Family::string && type.length == 0) || type.family == Family::bytea ||
           type.family == Family::jsonb;
}

} // namespace differential
