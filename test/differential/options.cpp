// Chooses the statement's options and WHERE clause, and with them the syntax of the input.
#include "draft.hpp"

namespace differential {
namespace {

void add_option(Draft& draft, std::string option) {
    draft.result.stock.options.push_back(std::move(option));
}

void add_character_option(Draft& draft, const char* name, char value) {
    add_option(draft, fill("{} {}", {name, sql_literal({value})}));
}

void choose_encoding(Draft& draft) {
    Random& random = draft.random;
    if (draft.server.encoding != "UTF8") {
        // Few encodings convert to these databases'.
        draft.syntax.encoding = &find_encoding(random.pick({"LATIN1", "LATIN1", "UTF8", "SQL_ASCII"}));
        if (draft.syntax.encoding->name != draft.server.encoding)
            add_option(draft, fill("ENCODING '{}'", {draft.syntax.encoding->name}));
        return;
    }
    const Encoding& encoding = random_encoding(random);
    draft.syntax.encoding = &encoding;
    Strings& settings = draft.result.stock.settings;
    if (&encoding == &utf8_encoding() && random.percent(90))
        return;
    if (random.percent(40)) {
        settings.push_back(fill("SET client_encoding = '{}'", {encoding.name}));
        return;
    }
    add_option(draft, fill("ENCODING '{}'", {encoding.name}));
    // The option wins over the setting. This encoding can show any character in a message.
    if (random.percent(15))
        settings.emplace_back("SET client_encoding = 'GB18030'");
}

void choose_forced_columns(Draft& draft, const char* option) {
    Random& random = draft.random;
    // In other types, a NULL marker that is read as a value is an error.
    Strings names;
    const int chance = random.pick({50, 100});
    for (const Column& column : draft.copied) {
        const bool harmless = column.type.family == Family::string || column.null_percent == 0;
        if (random.percent(harmless ? chance : 5))
            names.push_back(column.name);
    }
    if (draft.server.version >= 17 && (names.size() == draft.copied.size() || random.percent(8)))
        add_option(draft, fill("{} *", {option}));
    else if (!names.empty())
        add_option(draft, fill("{} ({})", {option, join(names, ", ")}));
}

void choose_csv_options(Draft& draft) {
    Random& random = draft.random;
    Syntax& syntax = draft.syntax;
    syntax.delimiter = ',';
    syntax.null_marker = "";
    if (random.percent(20)) {
        syntax.quote = syntax.escape = random.pick({'\'', '\'', '~', '$', '"'});
        add_character_option(draft, "QUOTE", syntax.quote);
    }
    if (random.percent(25)) {
        syntax.escape = random.pick({'\\', '\\', '\\', '\'', '"', '~', ','});
        add_character_option(draft, "ESCAPE", syntax.escape);
    }
    for (const char* option : {"FORCE_NULL", "FORCE_NOT_NULL"})
        if (random.percent(15))
            choose_forced_columns(draft, option);
}

void choose_markers(Draft& draft) {
    Random& random = draft.random;
    Syntax& syntax = draft.syntax;
    if (random.percent(35)) {
        syntax.delimiter = syntax.format == Format::csv && random.percent(15)
                               ? random.pick({'\\', '.', '1'})
                               : random.pick({'|', '|', ';', ',', '\t', ' ', ':', '-', '\x01'});
        add_character_option(draft, "DELIMITER", syntax.delimiter);
    }
    const auto usable = [&syntax](const std::string& marker) {
        return marker.find(syntax.delimiter) == std::string::npos && marker != syntax.null_marker;
    };
    if (const std::string marker = random.pick({"", "NULL", "\\N", "n/a", "?"});
        usable(marker) && random.percent(35)) {
        syntax.null_marker = marker;
        add_option(draft, "NULL " + sql_literal(marker));
    }
    if (const std::string marker = random.pick({"\\D", "DEFAULT", "*"});
        draft.server.version >= 16 && usable(marker) && random.percent(20)) {
        syntax.default_marker = marker;
        add_option(draft, "DEFAULT " + sql_literal(marker));
    }
}

void choose_error_handling(Draft& draft) {
    Random& random = draft.random;
    const bool from_18 = draft.server.version >= 18;
    if (draft.server.version < 17 || !random.percent(25))
        return;
    draft.result.skips_bad_values = random.percent(90);
    add_option(draft, draft.result.skips_bad_values ? "ON_ERROR ignore" : "ON_ERROR stop");
    if (random.percent(60))
        add_option(draft,
                   fill("LOG_VERBOSITY {}",
                        {random.pick({"verbose", "verbose", "default", from_18 ? "silent" : "verbose"})}));
    if (from_18 && draft.result.skips_bad_values && random.percent(35))
        add_option(draft, fill("REJECT_LIMIT {}", {1 + random.below((draft.row_count / 3) + 2)}));
}

void choose_line_options(Draft& draft) {
    Random& random = draft.random;
    draft.syntax.line_end = random.pick({"\n", "\n", "\n", "\n", "\r\n", "\r\n", "\r"});
    if (draft.syntax.format == Format::csv)
        choose_csv_options(draft);
    choose_markers(draft);
    choose_encoding(draft);
    choose_error_handling(draft);
    if (random.percent(25)) {
        draft.syntax.header = true;
        add_option(draft, random.pick({"HEADER", "HEADER true", "HEADER MATCH", "HEADER MATCH"}));
    } else if (random.percent(3)) {
        add_option(draft, "HEADER false");
    }
}

void choose_where(Draft& draft) {
    Random& random = draft.random;
    std::string& where = draft.result.stock.where;
    const Column& column = random.pick(draft.columns);
    if (draft.has_keys() && random.percent(60))
        where = random.pick(
            {"grp < 6", "id % 3 <> 0", "sub = 1 OR grp IN (2, 3)", "10 / (99 - grp) = 0", "false"});
    else if (column.role == Role::counter)
        where = column.name + " % 2 = 0";
    else if (column.role != Role::generated)
        where = fill(random.pick({"{} IS NOT NULL", "length({}::text) % 2 = 0"}), {column.name});
}

} // namespace

void choose_options(Draft& draft) {
    Random& random = draft.random;
    draft.syntax.format = random.pick({Format::text, Format::text, Format::csv, Format::csv, Format::binary});
    draft.result.binary = draft.syntax.format == Format::binary;
    if (draft.syntax.format != Format::text)
        add_option(draft, draft.result.binary ? "FORMAT binary" : "FORMAT csv");
    else if (random.percent(30))
        add_option(draft, "FORMAT text");
    if (!draft.result.binary)
        choose_line_options(draft);

    // A partitioned table refuses FREEZE.
    draft.freeze = random.percent(draft.result.partitioned ? 1 : 8);
    if (draft.freeze)
        add_option(draft, "FREEZE");
    if (!draft.columns.empty() && random.percent(15))
        choose_where(draft);
    // Before 18 only the extension knows REJECT_LIMIT, so stock's error is not the one to expect.
    const char* bad_number = draft.server.version >= 18 ? "REJECT_LIMIT 0" : "HEADER 2";
    if (draft.wants_failure && random.one_in(80))
        add_option(draft,
                   random.pick({"DELIMITER 'ab'", "QUOTE ''", "FORCE_QUOTE *", "FORMAT xml", "unheard_of 1",
                                "ENCODING 'none'", "FORCE_NULL (absent)", bad_number}));
    random.shuffle(draft.result.stock.options);
}

} // namespace differential
