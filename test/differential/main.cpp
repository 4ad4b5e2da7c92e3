// Loads random input into random tables with stock COPY and with parallel_copy, and compares the outcomes.
#include "file_order.hpp"
#include "known_differences.hpp"
#include "report.hpp"

#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <stdexcept>

namespace differential {
namespace {

constexpr const char* usage =
    R"(usage: differential [--seed N] [--cases N] [--case K] [--verbose] [--stock-only]

  --seed N      chooses the cases (default 1); they also depend on the server's version
  --cases N     runs cases 0 to N-1 (default 1000)
  --case K      runs only case K; with --verbose, also prints it and saves its input
  --verbose     prints each statement and its outcome
  --stock-only  makes the second load stock's too, which tests this program itself

Connects through the PG* environment variables, as a superuser, to a database that has the extension.
Its encoding must be UTF8, LATIN1 or SQL_ASCII, and also chooses the cases.
Input files go to $PARALLEL_COPY_TEST_DIR (default /tmp), which the server must be able to read.
)";

struct Arguments {
    std::uint64_t seed = 1;
    std::uint64_t cases = 1000;
    std::optional<std::uint64_t> only_case;
    bool verbose = false;
    bool stock_only = false;
};

Arguments parse_arguments(const Strings& words) {
    Arguments arguments;
    for (std::size_t i = 0; i < words.size(); ++i) {
        const std::string& word = words[i];
        const auto number = [&] {
            if (++i == words.size() || words[i].empty() ||
                words[i].find_first_not_of("0123456789") != std::string::npos)
                throw std::invalid_argument(fill("{} needs a number\n{}", {word, usage}));
            return std::stoull(words[i]);
        };
        if (word == "--seed")
            arguments.seed = number();
        else if (word == "--cases")
            arguments.cases = number();
        else if (word == "--case")
            arguments.only_case = number();
        else if (word == "--verbose")
            arguments.verbose = true;
        else if (word == "--stock-only")
            arguments.stock_only = true;
        else
            throw std::invalid_argument(fill("unknown argument {}\n{}", {word, usage}));
    }
    return arguments;
}

std::string file_prefix() {
    const char* directory = std::getenv("PARALLEL_COPY_TEST_DIR");
    return fill("{}/differential_{}", {directory != nullptr ? directory : "/tmp", getpid()});
}

class Run {
public:
    explicit Run(const Arguments& arguments)
        : arguments_(arguments), server_(!arguments.stock_only), loader_(server_, file_prefix() + ".input") {}

    bool passes() {
        const std::uint64_t first = arguments_.only_case.value_or(0);
        const std::uint64_t end = arguments_.only_case ? first + 1 : arguments_.cases;
        for (std::uint64_t number = first; number < end && !server_.connection.is_lost(); ++number)
            run_case(number);
        std::cout << counts_.summary();
        return counts_.mismatches == 0;
    }

private:
    void run_case(std::uint64_t number) {
        const Case test_case = generate_case(server_, arguments_.seed, number);
        ++counts_.cases;
        std::string story;
        bool matched = false;
        try {
            matched = matches(test_case, number, story);
        } catch (const std::exception& failure) {
            story += fill("could not finish: {}\n", {failure.what()});
        }

        const std::string name = fill("--seed {} --case {}", {arguments_.seed, number});
        if (!matched) {
            ++counts_.mismatches;
            std::cout << fill("==== MISMATCH on PostgreSQL {}: {}\n", {server_.version, name});
        } else if (arguments_.verbose) {
            std::cout << fill("==== {}: {}\n", {name, statement_text(test_case, test_case.ours, "input")});
        }
        if (!matched || (arguments_.verbose && arguments_.only_case))
            std::cout << save_for_reproduction(test_case,
                                               fill("{}_{}_{}", {file_prefix(), arguments_.seed, number}));
        if (!matched || arguments_.verbose)
            std::cout << story << std::flush;
    }

    // Adds to `story` as it goes, so that it tells how far a case got before an exception.
    bool matches(const Case& test_case, std::uint64_t number, std::string& story) {
        const Outcome stock = loader_.run(test_case, test_case.stock);
        counts_.add_stock_outcome(stock);
        story += fill("stock: {}\n", {describe(stock)});
        const Outcome ours = arguments_.stock_only ? stock_again(test_case, number, stock)
                                                   : loader_.run(test_case, test_case.ours);
        const bool like_stock = agree(test_case, stock, ours);
        if (like_stock && !may_hide_earlier_error(test_case, stock))
            return true;

        if (!like_stock)
            story += fill("ours: {}\ndifferences from stock:\n{}",
                          {describe(ours), describe_difference(stock, ours)});
        const Outcome in_order = outcome_in_file_order(loader_, test_case, stock);
        if (agree(test_case, in_order, ours)) {
            if (in_order != stock) {
                ++counts_.out_of_order;
                story += "stock in file order: the same as ours\n";
            }
            return true;
        }
        if (like_stock)
            story += "ours: the same as stock\n";
        if (in_order != stock)
            story += fill("stock in file order: {}\ndifferences from that:\n{}",
                          {describe(in_order), describe_difference(in_order, ours)});
        return false;
    }

    // Stock checks keys a batch at a time, so it may report a bad row ahead of an earlier duplicate. Ours
    // must not.
    [[nodiscard]] bool may_hide_earlier_error(const Case& test_case, const Outcome& stock) const {
        return !arguments_.stock_only && stock.error && line_of(test_case, stock.error) > 0 &&
               !is_index_error(*stock.error);
    }

    // Generating the case again tests the generator. Some cases take the file-order route, to test that too.
    Outcome stock_again(const Case& test_case, std::uint64_t number, const Outcome& stock) {
        if (number % 8 == 0)
            return outcome_in_file_order(loader_, test_case, stock);
        const Case again = generate_case(server_, arguments_.seed, number);
        return loader_.run(again, again.stock);
    }

    Arguments arguments_;
    Server server_;
    Loader loader_;
    Counts counts_;
};

} // namespace
} // namespace differential

int main(int argc, char** argv) {
    try {
        differential::Run run(differential::parse_arguments({argv + 1, argv + argc}));
        return run.passes() ? 0 : 1;
    } catch (const std::exception& failure) {
        std::cerr << "differential: " << failure.what() << '\n';
        return 2;
    }
}
