#include "exchange/messages.hpp"

namespace parallel_copy {
namespace {

struct ReportNumbers {
    int level;
    int code;
    int source_line;
    int internal_position;
};

template <class Report, class Visitor>
void visit_texts(Report& report, Visitor visit) {
    visit(report.message);
    visit(report.detail);
    visit(report.detail_log);
    visit(report.hint);
    visit(report.context);
    visit(report.schema_name);
    visit(report.table_name);
    visit(report.column_name);
    visit(report.datatype_name);
    visit(report.constraint_name);
    visit(report.internalquery);
    visit(report.filename);
    visit(report.funcname);
}

} // namespace

void recycle(Array<char>& buffer) {
    constexpr std::size_t retained = std::size_t{1024} * 1024;
    buffer.clear();
    if (buffer.capacity() > retained)
        buffer.release();
}

std::span<const char> pack_report(const ErrorData& report) {
    Array<char> bytes;
    bytes.append(
        bytes_of(ReportNumbers{report.elevel, report.sqlerrcode, report.lineno, report.internalpos}));
    visit_texts(report, [&](const char* text) {
        bytes.push(text != nullptr ? 1 : 0);
        if (text != nullptr)
            bytes.append({text, std::strlen(text) + 1});
    });
    return bytes.span();
}

ErrorData* unpack_report(std::span<const char> bytes) {
    ReportNumbers numbers{};
    std::memcpy(&numbers, bytes.data(), sizeof(numbers));
    ErrorData* report = make_span<ErrorData>(1).data();
    report->elevel = numbers.level;
    report->sqlerrcode = numbers.code;
    report->lineno = numbers.source_line;
    report->internalpos = numbers.internal_position;

    const char* next = bytes.data() + sizeof(numbers);
    visit_texts(*report, [&](auto& text) {
        if (*next++ == 0)
            return;
        text = pstrdup(next);
        next += std::strlen(next) + 1;
    });
    return report;
}

} // namespace parallel_copy
