#include "server/copy_options.hpp"

#include "pure/base/known_options.hpp"

extern "C" {
#include "commands/defrem.h"
}

namespace parallel_copy {

DefElem* option_named(List* options, std::string_view name) {
    ListCell* cell = nullptr;
    foreach (cell, options) {
        if (lfirst_node(DefElem, cell)->defname == name)
            return lfirst_node(DefElem, cell);
    }
    return nullptr;
}

DefElem* first_unknown_option(List* options) {
    ListCell* cell = nullptr;
    foreach (cell, options) {
        auto* option = lfirst_node(DefElem, cell);
        bool has_word = option->arg != nullptr && !IsA(option->arg, List);
        if (!is_known_server_option(option->defname, has_word ? defGetString(option) : ""))
            return option;
    }
    return nullptr;
}

} // namespace parallel_copy
