#include "file_order.hpp"

#include "known_differences.hpp"

#include <stdexcept>

namespace differential {
namespace {

// A volatile WHERE clause makes stock insert each row before it reads the next.
Load row_by_row(Load load) {
    load.where = load.where.empty() ? "random() < 2" : fill("({}) AND random() < 2", {load.where});
    return load;
}

Load truncated(Load load, std::size_t size) {
    load.input.resize(size);
    load.delivery.ends_in_failure = false;
    return load;
}

// The size of the input up to the end of the row with this error. Bisection lets stock say where that
// is, so the test needs no row splitter of its own for damaged input.
std::size_t end_of_bad_row(Loader& loader, const Case& test_case, const Message& error) {
    const std::string& input = test_case.stock.input;
    std::vector<std::size_t> cuts;
    for (std::size_t size = 1; size < input.size(); ++size)
        if (test_case.binary || input[size - 1] == '\n' || input[size - 1] == '\r')
            cuts.push_back(size);
    cuts.push_back(input.size());

    std::size_t low = 0;
    std::size_t high = cuts.size() - 1;
    while (low < high) {
        const std::size_t middle = (low + high) / 2;
        if (loader.run(test_case, row_by_row(truncated(test_case.stock, cuts[middle]))).error == error)
            high = middle;
        else
            low = middle + 1;
    }
    return cuts[high];
}

// Stock's row-by-row error quotes the line and its batched one does not, so the reference is an ordinary
// load of the input up to the bad row.
Outcome outcome_up_to_bad_row(Loader& loader, const Case& test_case, const Message& error) {
    Outcome outcome =
        loader.run(test_case, truncated(test_case.stock, end_of_bad_row(loader, test_case, error)));
    if (!outcome.error || outcome.error->text != error.text ||
        line_of(test_case, outcome.error) != line_of(test_case, error))
        throw std::logic_error(
            fill("the input up to the bad row gave {}\n  and not {}", {describe(outcome), describe(error)}));
    return outcome;
}

} // namespace

Outcome outcome_in_file_order(Loader& loader, const Case& test_case, const Outcome& batched) {
    if (line_of(test_case, batched.error) > 0) {
        const std::optional<Message> earliest = loader.run(test_case, row_by_row(test_case.stock)).error;
        return earliest && is_index_error(*earliest) ? outcome_up_to_bad_row(loader, test_case, *earliest)
                                                     : batched;
    }
    if (test_case.partitioned)
        return loader.run(test_case, row_by_row(test_case.stock));
    return batched.error ? batched : loader.run(test_case, test_case.stock, RowOrder::arrival);
}

} // namespace differential
