#include "format/json/json_survey.hpp"

#include "format/json/json_errors.hpp"
#include "format/json/json_framer.hpp"
#include "format/json/unescaper.hpp"
#include "format/text/text_window.hpp"
#include "pure/json/syntax.hpp"

extern "C" {
#include "catalog/pg_type.h"
}

namespace parallel_copy {
namespace {

using infer::Type;

struct KeyValues {
    // Only jsonb tells "1" from 1, and that from true.
    Type type() const {
        if (others == Type::nothing)
            return strings;
        return strings != Type::nothing || others == Type::text ? Type::document : others;
    }

    std::string_view key;
    Type strings = Type::nothing;
    Type others = Type::nothing;
};

class JsonSurvey {
public:
    explicit JsonSurvey(const SurveyContext& context)
        : plan_(context.plan), conventions_(conventions_of(context)), unescaper_(true) {}

    void read_file(InputFile& file);
    std::span<const NewColumn> columns() const;

private:
    void keep_bad_row(std::string_view row);
    void read_record(std::string_view record);
    std::size_t find_or_add(std::string_view key, std::size_t likely);
    void note(const json::Value& value, KeyValues& seen) const;

    const InputPlan& plan_;
    infer::Conventions conventions_;
    Unescaper unescaper_;
    Array<char> unescaped_;
    NewColumns columns_;
    Array<KeyValues> keys_;
    Array<char> first_bad_row_; // With its padding.
};

// A row that is no valid record, and a fault of the layout, are for the load to report.
void JsonSurvey::read_file(InputFile& file) {
    json::Splitter scout({choose_layout(file, plan_)}, plan_.kernel);
    TextWindow window(file);
    json::Bookmark start = scout.bookmark();
    std::size_t scanned = 0;
    for (std::size_t done = 0; scout.fault() == json::Splitter::Fault::none && window.advance(done);) {
        const std::string_view text = window.text();
        const Cut cut = scout.cut(text.data() + scanned, text.size() - scanned, window.is_last(), UINT32_MAX);
        done = cut.rows > 0 ? scanned + cut.rows_end : 0;
        scanned = text.size() - done;

        json::Splitter rows(std::exchange(start, scout.bookmark()), plan_.kernel);
        const char* next = text.data();
        for (uint32 row = 0; row < cut.rows; row++) {
            CHECK_FOR_INTERRUPTS();
            const std::string_view record = rows.take_row(next, text.data() + done).text;
            if (record.starts_with('{') && json::check_document(record).problem == json::Problem::none)
                read_record(record);
            else if (keys_.empty() && first_bad_row_.empty())
                keep_bad_row(record);
        }
    }
}

void JsonSurvey::keep_bad_row(std::string_view row) {
    first_bad_row_.append(row);
    std::fill_n(first_bad_row_.extend(input_padding), input_padding, '\0');
}

void JsonSurvey::read_record(std::string_view record) {
    std::size_t likely = 0;
    for (json::Items items(record); items.next();) {
        std::string_view key = items.key().contents();
        if (items.key().has_escapes) {
            unescaped_.clear();
            unescaper_.append(key, unescaped_);
            key = {unescaped_.data(), unescaped_.size()};
        }
        // No column can have that name, so the load treats it as any unknown key.
        if (key.empty())
            continue;
        const std::size_t number = find_or_add(key, likely);
        note(items.value(), keys_[number]);
        likely = number + 1;
    }
}

// Most records have their keys in one order, with some left out.
std::size_t JsonSurvey::find_or_add(std::string_view key, std::size_t likely) {
    for (std::size_t i = 0; i < keys_.size(); i++) {
        if (const std::size_t number = (likely + i) % keys_.size(); keys_[number].key == key)
            return number;
    }
    const std::size_t number = columns_.add(key);
    keys_.push({columns_.all()[number].name});
    return number;
}

void JsonSurvey::note(const json::Value& value, KeyValues& seen) const {
    const bool is_string = value.kind == json::Kind::string;
    const std::string_view text = is_string ? value.contents() : value.text;
    if (value.kind == json::Kind::null ||
        std::ranges::any_of(plan_.spelling.null_words,
                            [&](const Marker& word) { return word.view() == text; }))
        return;
    if (is_string && seen.strings != Type::text)
        seen.strings = infer::widen(seen.strings, infer::type_of_marked_string(text, conventions_));
    else if (!is_string)
        seen.others = infer::widen(seen.others, value.is_nested()   ? Type::document
                                                : value.is_number() ? infer::type_of_marked_number(text)
                                                                    : Type::boolean);
}

std::span<const NewColumn> JsonSurvey::columns() const {
    // There will be no load to report it.
    if (keys_.empty() && !first_bad_row_.empty())
        check_json_row({first_bad_row_.data(), first_bad_row_.size() - input_padding}, true);
    for (std::size_t i = 0; i < keys_.size(); i++)
        columns_.all()[i].type = type_for(keys_[i].type());
    return columns_.all();
}

} // namespace

std::span<const NewColumn> survey_json(const SurveyContext& context) {
    if (context.plan.whole_documents)
        return {make<NewColumn>(NewColumn{"document", JSONBOID}), 1};
    JsonSurvey survey(context);
    context.input.read_each_file([&](InputFile& file) { survey.read_file(file); });
    return survey.columns();
}

} // namespace parallel_copy
