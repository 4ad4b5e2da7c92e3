#include "encodings.hpp"

#include <algorithm>

namespace differential {
namespace {

Strings from_hex_list(std::string_view list) {
    Strings sequences = split(list, ' ');
    for (std::string& sequence : sequences)
        sequence = from_hex(sequence);
    return sequences;
}

Encoding make(const char* name, const char* characters, const char* encoded, const char* bad_sequences) {
    return {name, split(characters, ' '), from_hex_list(encoded), from_hex_list(bad_sequences)};
}

// The client-only encodings have characters whose second byte is a backslash (5c) or a bar (7c).
const std::vector<Encoding>& all_encodings() {
    static const std::vector<Encoding> encodings = {
        make("UTF8", "é ß € 表 😀", "c3a9 c39f e282ac e8a1a8 f09f9880",
             "00 80 c3 e282 f09f98 c080 e08080 eda080 f4908080 ff"),
        make("SJIS", "表 ソ 能 ポ あ ｱ", "955c 835c 945c 837c 82a0 b1", "00 95 80 a0 8120 fcfc ff"),
        make("LATIN1", "é ß ÿ Ã ©", "e9 df ff c3 a9", "00"),
        make("WIN1252", "é € Œ", "e9 80 8c", "00 81 9d"),
        make("EUC_JP", "表 あ ｱ", "c9bd a4a2 8eb1", "00 c9 8f 8fa1 a120 a9a1"),
        make("BIG5", "功 許 中", "a55c b35c a4a4", "00 a5 8140"),
        make("GBK", "乗 中", "815c d6d0", "00 81 ff ffff"),
        make("GB18030", "乗 中 😀", "815c d6d0 9439fc36", "00 81 9439 9439fc ff"),
        make("KOI8R", "ж Я", "d6 f1", "00"),
        make("SQL_ASCII", "é 表", "c3a9 e8a1a8", "00 e9 e8a1"),
    };
    return encodings;
}

} // namespace

const Encoding& utf8_encoding() {
    return all_encodings().front();
}

const Encoding& find_encoding(std::string_view name) {
    return *std::ranges::find(all_encodings(), name, &Encoding::name);
}

const Encoding& random_encoding(Random& random) {
    if (random.percent(65))
        return utf8_encoding();
    return random.percent(40) ? all_encodings()[1 + random.below(2)] : random.pick(all_encodings());
}

std::string transcode(const Encoding& encoding, std::string_view utf8) {
    std::string result;
    while (!utf8.empty()) {
        const std::string_view character = utf8.substr(0, utf8_length(utf8.front()));
        std::string_view encoded = character;
        for (std::size_t i = 0; character.size() > 1 && i < encoding.characters.size(); ++i)
            if (encoding.characters[i] == character)
                encoded = encoding.encoded[i];
        result += encoded;
        utf8.remove_prefix(character.size());
    }
    return result;
}

} // namespace differential
