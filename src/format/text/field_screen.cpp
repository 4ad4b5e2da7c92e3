#include "format/text/field_screen.hpp"

#include "format/text/column_kinds.hpp"
#include "pure/scan/unescape.hpp"

namespace parallel_copy {
namespace {

// These say NULL far more often than they are anybody's text.
constexpr std::string_view sql_null = "NULL";
constexpr std::string_view text_null = "\\N";
constexpr Clue shows_csv{Question::has_escapes, false, Support::shown};
constexpr Clue suggests_csv{Question::has_escapes, false, Support::presumed};

// Exports write ="007" so that a spreadsheet keeps the zeros.
bool is_text_formula(std::string_view field) {
    return field.starts_with("=\"") && field.find('"', 2) == field.size() - 1;
}

} // namespace

FieldScreen::FieldScreen(const InputPlan& plan, TupleDesc columns, EvidenceLog& log)
    : plan_(plan), guesses_(plan.checks.guesses), log_(log),
      kinds_(make_span<ColumnKind>(columns->natts + 1)), is_csv_(plan.dialect.format == FormatId::csv),
      may_be_text_(is_csv_ && guesses_.is_open(Question::has_escapes) && guesses_.may_have_escapes) {
    if (plan.checks.dialect_is_guessed) {
        for (const TargetColumn& column : describe_columns(columns, plan.fields))
            kinds_[column.attribute] = column.kind;
    }
    mark_concerns();
}

void FieldScreen::mark_concerns() {
    sizes_by_first_byte_ = {};
    auto mark = [&](std::string_view word) {
        // An empty field is followed by any byte.
        std::span<uint64> all = sizes_by_first_byte_;
        for (uint64& sizes : word.empty() ? all : all.subspan(static_cast<uint8>(word[0]), 1))
            sizes |= uint64{1} << word.size() % 64;
    };
    for (const Marker& word : plan_.spelling.null_words)
        mark(word.view());
    if (!plan_.checks.dialect_is_guessed)
        return;
    if (is_csv_) {
        mark(sql_null);
        mark(text_null);
        sizes_by_first_byte_['='] = UINT64_MAX;
    }
    if (guesses_.is_open(Question::has_escapes) && (may_be_text_ || !is_csv_) && !log_.has_noted(shows_csv)) {
        if (!log_.has_noted(suggests_csv))
            sizes_by_first_byte_[static_cast<uint8>(plan_.dialect.quote)] = UINT64_MAX;
        if (is_csv_)
            mark("");
    }
}

void FieldScreen::note_csv(Clue clue, std::string_view raw) {
    if (!log_.has_noted(clue)) {
        log_.note(clue, raw);
        mark_concerns();
    }
}

void FieldScreen::begin_chunk(std::string_view text) {
    next_backslash_ = chunk_end_ = text.end();
    if (may_be_text_ && !log_.has_noted(shows_csv))
        find_backslash(text.data());
}

void FieldScreen::find_backslash(const char* from) {
    const void* found = std::memchr(from, '\\', chunk_end_ - from);
    next_backslash_ = found != nullptr ? static_cast<const char*>(found) : chunk_end_;
}

bool FieldScreen::is_in_blank_line() const {
    const std::string_view rest(row_start_, chunk_end_);
    return plan_.dialect.is_blank(rest.substr(0, rest.find_first_of("\r\n")));
}

bool FieldScreen::is_null_word(const Field& field) const {
    return std::ranges::any_of(plan_.spelling.null_words,
                               [&](const Marker& word) { return word.view() == field.view(); });
}

bool FieldScreen::examine(Field& field, const FieldPlan& column, char*& scratch) {
    const std::string_view raw = field.view();
    if (!column.force_not_null && is_null_word(field)) {
        field.kind = Field::null;
        return true;
    }
    if (!plan_.checks.dialect_is_guessed || column.attribute == InvalidAttrNumber ||
        (raw == text_null && !(is_csv_ && guesses_.weighs_backslash_n)))
        return false;
    if (is_csv_ && plan_.dialect.keeps_stray_quotes && is_text_formula(raw)) {
        field = {field.text + 2, field.size - 3, Field::value};
        return true;
    }
    // In a column of another type, the word is a bad value like any other.
    if (is_csv_ && raw == sql_null && guesses_.doubts_null_words && !column.force_not_null &&
        !is_typed(kinds_[column.attribute]))
        log_.doubt(Doubt::null_word, raw);
    if (raw == text_null && !may_be_text_) {
        log_.doubt(Doubt::backslash_n, raw);
        field.kind = Field::null;
        return true;
    }
    if (!is_csv_)
        weigh_escapes(field);
    return may_be_text_ && weigh_format(field, kinds_[column.attribute], scratch);
}

void FieldScreen::weigh_escapes(const Field& field) {
    if (!guesses_.is_open(Question::has_escapes))
        return;
    if (std::optional<Clue> clue = guesses_.weigh_field(field.view(), ColumnKind::text, plan_.dialect);
        clue && !clue->answer)
        note_csv(*clue, field.view());
}

// Until a field depends on it, the format can still turn out to be text. Then the fields are read as such one
// by one.
bool FieldScreen::weigh_format(Field& field, ColumnKind kind, char*& scratch) {
    const std::string_view raw = field.view();
    const std::optional<Clue> clue = guesses_.weigh_field(raw, kind, plan_.dialect);
    if (!clue || (raw.empty() && !log_.has_noted(*clue) && is_in_blank_line()))
        return false;
    // An empty field is NULL and quotes are syntax from here on, lest every file that has them be searched
    // for \N.
    if (!clue->answer && clue->support != Support::assumed) {
        note_csv(*clue, raw);
        return false;
    }
    if (!log_.answer(*clue, raw))
        return false;
    // The delimiter or line end that it would escape has already ended the field.
    if ((raw.size() - 1 - raw.find_last_not_of('\\')) % 2 == 1) {
        log_.note(*clue, raw);
        return false;
    }
    if (raw == text_null) {
        field.kind = Field::null;
        return true;
    }
    field = {scratch, static_cast<uint32>(unescape_text(raw.data(), raw.size(), scratch, plan_.kernel).size),
             Field::value};
    scratch += field.size;
    return true;
}

} // namespace parallel_copy
