// The "COPY t, line N" context of errors and notices.
#pragma once

#include "model/input_plan.hpp"

extern "C" {
#include "mb/pg_wchar.h"
}

namespace parallel_copy {

// Error reports show only the start of a value or row. This many bytes are enough to know which.
inline constexpr std::size_t shown_value_bytes = 100 + MAX_MULTIBYTE_CHAR_LEN + 1;

const char* shorten_for_display(std::string_view text);

class RowFinder {
public:
    virtual std::optional<std::string_view> find_row(uint64 line) = 0;

protected:
    ~RowFinder() = default;
};

class ErrorPosition {
public:
    ErrorPosition(const InputPlan& plan, Relation target)
        : plan_(&plan), table_(pstrdup(RelationGetRelationName(target))) {}

    // Reports carry the position between these calls.
    void show();
    void hide() const { error_context_stack = callback_.previous; }

    void move_to(uint64 number, std::optional<std::string_view> text = std::nullopt) {
        line = number;
        row = text;
        column = assigned = nullptr;
    }

    // What expressions see as _file and _line.
    struct Origin {
        const char* file; // Null for a program or the client.
        uint64 line;
    };
    Origin origin() const;

    uint64 line = 0; // 0 names the table alone.
    std::optional<std::string_view> row;
    const char* column = nullptr;
    const char* assigned = nullptr;        // The column whose expression is being evaluated.
    std::optional<std::string_view> value; // Of the column. None is NULL.
    RowFinder* row_finder = nullptr;       // Asked if an error needs a row that is not at hand.
    const char* first_row = nullptr;       // The text of its file's first row of data, if that is at hand.
    bool names_file = true;

private:
    static void describe(void* self);

    const InputPlan* plan_;
    const char* table_;
    ErrorContextCallback callback_{};
};

} // namespace parallel_copy
