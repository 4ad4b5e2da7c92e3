#include "command/format_detection.hpp"

#include "command/options.hpp"
#include "format/json/json_fields.hpp"
#include "format/text/sample.hpp"
#include "pure/json/survey.hpp"
#include "pure/sniff/names.hpp"

namespace parallel_copy {
namespace {

constexpr std::size_t sample_size = std::size_t{256} * 1024;

bool names_column(const FileSample& sample, json::Layout layout, const char* name) {
    const TargetColumn column{name};
    bool is_named = false;
    json::for_each_row(sample.text(), sample.is_whole_file(), layout, [&](const json::Row& row) {
        if (is_named || !row.text.starts_with('{') ||
            json::check_document(row.text).problem != json::Problem::none)
            return;
        for (json::Items items(row.text); items.next();) {
            const std::string_view key = items.key().contents();
            int found = sniff::no_column;
            sniff::match_names({&key, 1}, {&column, 1}, {&found, 1});
            is_named |= found == 0;
        }
    });
    return is_named;
}

// COPY's text format has a document on each line too, but doubles every backslash.
bool may_be_text_format(std::string_view text, json::Layout layout, const char* path) {
    std::string_view name = path != nullptr ? path : "";
    name.remove_prefix(name.rfind('/') + 1);
    auto has = [](std::string_view whole, std::string_view part) {
        return whole.find(part) != std::string_view::npos;
    };
    return layout == json::Layout::lines && !has(text, "{\n") && !has(text, "{\r") && !has(name, ".json") &&
           !has(name, ".ndjson");
}

// Lines of JSON are also a file of one column, which may be meant to hold them as text.
bool detect_json(InputFile& file, Form_pg_attribute only_column, Request& request) {
    if (request.whole_documents)
        return true;
    const FileSample sample(file, sample_size, InvalidBytes::replace);
    if (!json::looks_like_records(sample.text(), sample.is_whole_file()))
        return false;
    const json::Layout layout = json::survey(sample.text(), sample.is_whole_file(), true).layout;
    if (only_column == nullptr || names_column(sample, layout, NameStr(only_column->attname)))
        return true;
    if (!is_json_type(only_column->atttypid))
        return false;
    // Read as lines of one field, the backslashes are verified.
    if (may_be_text_format(sample.text(), layout, file.source().given_name())) {
        request.reading.delimiter = Token("\t");
        return false;
    }
    return request.whole_documents = true;
}

// Null for text or CSV.
const Format* own_format_of(InputFile& file, Form_pg_attribute only_column, Request& request) {
    if (file.is_parquet())
        return &format_named("parquet");
    const Format& json = format_named("json");
    return option_unsuited_to(json, request) == nullptr && detect_json(file, only_column, request) ? &json
                                                                                                   : nullptr;
}

// Exports leave such files for a day or a partition without rows.
bool is_without_rows(InputFile& file) {
    constexpr std::size_t longest = 64;
    const std::string_view text = file.content().peek(longest);
    return text.size() < longest && text.find_first_not_of("[] \t\r\n") == std::string_view::npos;
}

} // namespace

void detect_own_format(Input& input, Form_pg_attribute only_column, Request& request) {
    if (!request.leaves_format_open())
        return;
    input.recognise();
    const bool gives_records = request.whole_documents;
    const Format* found = nullptr;
    if (gives_records || input.listed_files().size() < 2 || !is_without_rows(input.file())) {
        found = own_format_of(input.file(), only_column, request);
    } else {
        bool is_decided = false;
        input.look_at_each_file([&](InputFile& file, std::size_t /*number*/) {
            if (!is_decided && !is_without_rows(file)) {
                found = own_format_of(file, only_column, request);
                is_decided = true;
            }
        });
    }
    if (found == nullptr)
        return;
    request.own_format = found;
    ereport(NOTICE, errmsg("dialect auto chose: format '%s'%s", request.own_format->name.data(),
                           request.whole_documents && !gives_records ? ", records false" : ""));
    check_options_of_format(request);
}

} // namespace parallel_copy
