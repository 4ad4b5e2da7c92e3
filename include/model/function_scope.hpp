// The user and the settings under which a function's body is read and run.
#pragma once

#include "model/function_traits.hpp"
#include "server/action.hpp"

extern "C" {
#include "utils/array.h"
}

namespace parallel_copy {

class FunctionScope {
public:
    explicit FunctionScope(const FunctionTraits& function);

    // Whether a worker can apply its SET clauses, they bear on nothing but values, and reading the body
    // gives the current user no rights.
    bool is_harmless() const;

    // Whoever catches an error of the work restores the user and the settings, as an abort does.
    template <class Work>
    void run(const Work& work) const {
        if (settings_ == nullptr && !OidIsValid(definer_))
            work();
        else
            run_within(work);
    }

private:
    void run_within(Action work) const;

    Oid definer_;
    ArrayType* settings_ = nullptr;
};

} // namespace parallel_copy
