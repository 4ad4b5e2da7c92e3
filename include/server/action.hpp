// A reference to a lambda, for code that must run it within PG_TRY or under a lock.
#pragma once

#include <type_traits>

namespace parallel_copy {

template <class... Arguments>
class ActionOn {
public:
    template <class Function>
    requires(!std::is_same_v<Function, ActionOn>) ActionOn(const Function& function)
        : function_(&function), call_([](const void* f, Arguments... arguments) {
              (*static_cast<const Function*>(f))(arguments...);
          }) {}

    void operator()(Arguments... arguments) const { call_(function_, arguments...); }

private:
    const void* function_;
    void (*call_)(const void*, Arguments...);
};

using Action = ActionOn<>;

} // namespace parallel_copy
