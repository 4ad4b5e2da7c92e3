// A reference to a lambda, for code that must run it within PG_TRY.
#pragma once

#include <type_traits>

namespace parallel_copy {

class Action {
public:
    template <class Function>
    requires(!std::is_same_v<Function, Action>) Action(const Function& function)
        : function_(&function), call_([](const void* f) { (*static_cast<const Function*>(f))(); }) {}

    void operator()() const { call_(function_); }

private:
    const void* function_;
    void (*call_)(const void*);
};

} // namespace parallel_copy
