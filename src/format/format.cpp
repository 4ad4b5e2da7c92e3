#include "format/format.hpp"

#include "format/binary/binary_framer.hpp"
#include "format/binary/binary_reader.hpp"
#include "format/chunker.hpp"
#include "format/given_cutter.hpp"
#include "format/json/json_fields.hpp"
#include "format/json/json_framer.hpp"
#include "format/json/json_reader.hpp"
#include "format/json/json_survey.hpp"
#include "format/parquet/columns.hpp"
#include "format/parquet/parquet_cutter.hpp"
#include "format/parquet/parquet_reader.hpp"
#include "format/parquet/rejected_rows.hpp"
#include "format/text/footer_cutter.hpp"
#include "format/text/text_framer.hpp"
#include "format/text/text_reader.hpp"
#include "format/text/text_survey.hpp"

namespace parallel_copy {
namespace {

template <class OwnFramer>
Cutter* cut_into_ring(const CutterContext& context) {
    if (context.input.given_rows() != nullptr)
        return make<GivenCutter>(context);
    return make<Chunker>(context, *make<OwnFramer>(context));
}

template <class OwnFramer>
Cutter* cut_and_verify(const CutterContext& context) {
    const InputPlan& plan = context.statement.input;
    Cutter* chunker = cut_into_ring<OwnFramer>(context);
    if (plan.checks.is_closed)
        return chunker;
    return plan.skip_footer > 0 || plan.needs_verifying() ? make<FooterCutter>(context, *chunker) : chunker;
}

template <class Reader>
RowReader* read_with(const ReaderContext& context) {
    return make<Reader>(context);
}

constexpr Format parquet_format{
    "parquet",
    FormatId::parquet,
    {.values = ValueForm::text, .has_text_rows = false, .has_typed_values = true},
    [](const CutterContext& context) -> Cutter* { return make<parquet::ParquetCutter>(context); },
    read_with<parquet::ParquetReader>,
    parquet::survey,
    parquet::map_fields,
    [](const InputPlan& plan) -> RowFinder* { return make<parquet::RejectedRows>(plan); }};

constexpr FormatTraits lines_of_text{.values = ValueForm::text, .has_text_rows = true};
constexpr FormatTraits binary_rows{.values = ValueForm::binary, .has_text_rows = false};

constexpr std::array formats{
    Format{"text", FormatId::text, lines_of_text, cut_and_verify<TextFramer>, read_with<TextReader>,
           survey_text},
    Format{"csv", FormatId::csv, lines_of_text, cut_and_verify<TextFramer>, read_with<TextReader>,
           survey_text},
    Format{"json", FormatId::json, lines_of_text, cut_and_verify<JsonFramer>, read_with<JsonReader>,
           survey_json, map_json_fields},
    Format{"binary", FormatId::binary, binary_rows, cut_into_ring<BinaryFramer>, read_with<BinaryReader>},
    parquet_format,
};

} // namespace

const Format& format_of(const InputPlan& input) {
    for (const Format& format : formats) {
        if (format.id == input.dialect.format)
            return format;
    }
    elog(ERROR, "format %d is not listed", static_cast<int>(input.dialect.format));
    pg_unreachable();
}

const Format& format_named(std::string_view name) {
    const auto* found = std::find_if(formats.begin(), formats.end(),
                                     [&](const Format& format) { return format.name == name; });
    return found != formats.end() ? *found : formats[0];
}

} // namespace parallel_copy
