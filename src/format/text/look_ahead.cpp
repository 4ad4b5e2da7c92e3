#include "format/text/look_ahead.hpp"

#include "format/text/column_kinds.hpp"
#include "format/text/headers.hpp"
#include "format/text/transcoder.hpp"
#include "source/file_walk.hpp"

namespace parallel_copy {
namespace {

void survey_file(InputFile& file, const InputPlan& plan, Columns fields, uint32 number, Question question,
                 Guesses& guesses) {
    // A longer row is likely to have an unclosed quote, which the load will report.
    constexpr std::size_t longest_row = std::size_t{256} * 1024 * 1024;
    constexpr std::size_t piece = Transcoder::min_read_size;
    Transcoder transcoder(InvalidBytes::replace, plan.kernel);
    transcoder.begin(file.content(), file.encoding());
    Array<char> text;
    uint64 lines = file.lines_skipped();
    bool has_header = plan.header != Header::none;

    while (!transcoder.at_end() && !guesses.findings.shown(question) && text.size() < longest_row) {
        // A row that is cut is read again, so each attempt gets twice as much.
        for (std::size_t wanted = 2 * text.size() + piece; text.size() < wanted && !transcoder.at_end();) {
            CHECK_FOR_INTERRUPTS();
            std::size_t filled = text.size();
            text.resize(filled + transcoder.read(text.extend(piece), piece));
        }
        sniff::RowReader rows({text.data(), text.size()}, transcoder.at_end(), plan.dialect, lines);
        if (std::exchange(has_header, false))
            rows.skip_row();
        guesses.survey(rows, fields, number);
        lines = rows.lines_passed();
        text.resize(std::copy(rows.rest().begin(), rows.rest().end(), text.begin()) - text.begin());
    }
}

} // namespace

Findings look_ahead(const InputPlan& plan, TupleDesc columns, Question question) {
    const Checks& checks = plan.checks;
    Guesses guesses = checks.guesses;
    MemoryContext memory = make_context("parallel_copy look-ahead");
    FileWalk walk;
    uint32 number = 0;
    for (std::span<const char> paths = checks.paths; !paths.empty() && !guesses.findings.shown(question);) {
        walk.begin(*InputFile::open(take_string(paths).data(), false,
                                    {true, true, checks.given_encoding, checks.client_encoding}),
                   nullptr);
        walk.descend();
        do {
            MemoryContext outer = MemoryContextSwitchTo(memory);
            skip_to_first_row(*walk.file(), plan);
            survey_file(*walk.file(), plan,
                        describe_columns(columns, plan.fields_at(line_before_file(number))), number, question,
                        guesses);
            MemoryContextSwitchTo(outer);
            MemoryContextReset(memory);
            number++;
        } while (!guesses.findings.shown(question) && walk.next());
        walk.close();
    }
    MemoryContextDelete(memory);
    return guesses.findings;
}

} // namespace parallel_copy
