#include "format/text/stray_quotes.hpp"

#include "pure/scan/sieve.hpp"
#include "server/errors.hpp"

namespace parallel_copy {

std::string_view hide_stray_quotes(std::string_view text, const InputPlan& plan, Array<char>& copy) {
    if (copy.capacity() < text.size() + input_padding || copy.capacity() / 16 > text.size() + BLCKSZ)
        copy.release();
    copy.resize(text.size() + input_padding);
    char* bytes = copy.data();
    text.copy(bytes, text.size());
    Sieve(plan.dialect, plan.kernel).sift({bytes, text.size()}, true, [bytes](std::size_t offset) {
        bytes[offset] = hidden_byte;
    });
    return {bytes, text.size()};
}

void raise_text_after_quote() {
    raise_bad_format(
        "quoted field has text after its closing quote",
        "If backslashes escape quotes, give ESCAPE '\\'. If no field is quoted, give QUOTE E'\\b'. "
        "Otherwise double the quotes within the field.");
}

} // namespace parallel_copy
