// The result of a SQL function that returns a table.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "funcapi.h"
#include "utils/builtins.h"
}

namespace parallel_copy {

class ResultRows {
public:
    using Value = std::optional<Datum>;

    explicit ResultRows(FunctionCallInfo call) : result_(reinterpret_cast<ReturnSetInfo*>(call->resultinfo)) {
        InitMaterializedSRF(call, 0);
    }

    static Value text(const char* value) {
        return value != nullptr ? Value(CStringGetTextDatum(value)) : std::nullopt;
    }

    template <class... Values>
    void add(Values... row) const {
        std::array<Datum, sizeof...(row)> values{Value(row).value_or(0)...};
        std::array<bool, sizeof...(row)> nulls{!Value(row).has_value()...};
        if (result_->setDesc->natts != sizeof...(row))
            elog(ERROR, "the function's declaration does not match the library");
        tuplestore_putvalues(result_->setResult, result_->setDesc, values.data(), nulls.data());
    }

private:
    ReturnSetInfo* result_;
};

} // namespace parallel_copy
