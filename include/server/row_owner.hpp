// Tracks what the code for one row holds, so that it can be released after an error without a subtransaction.
#pragma once

#include "server/postgres.hpp"

extern "C" {
#include "utils/resowner.h"
}

namespace parallel_copy {

class RowOwner {
public:
    RowOwner() { renew(); }

    template <class Step>
    auto contain(Step step) {
        ResourceOwner outer = std::exchange(CurrentResourceOwner, owner_);
        auto result = step();
        CurrentResourceOwner = outer;
        return result;
    }

    // Call when an error has been caught, and the current resource owner put back.
    void recover();
    void close() { release(true); }

private:
    void renew();
    void release(bool succeeded);

    ResourceOwner parent_ = CurrentResourceOwner;
    ResourceOwner owner_ = nullptr;
};

} // namespace parallel_copy
