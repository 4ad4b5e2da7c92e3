// Finds the rows of COPY's binary format.
#pragma once

#include "format/framer.hpp"
#include "pure/scan/binary_splitter.hpp"

namespace parallel_copy {

class BinaryFramer final : public Framer {
public:
    explicit BinaryFramer(const CutterContext& context);

    void begin_file() override;
    std::size_t read(char* bytes, std::size_t size) override {
        return input_.file().content().read(bytes, size);
    }
    bool at_end() const override { return input_.file().content().at_end(); }

    Cut cut(char* bytes, std::size_t size, bool at_eof, uint32 max_rows) override {
        return splitter_.cut(bytes, size, at_eof, max_rows);
    }
    void raise_bad_framing(CutStatus status) const override;
    uint64 completed_line() const override {
        return line_before_file(input_.file_number()) + splitter_.completed_line();
    }
    uint64 fault_line() const override { return completed_line() + 1; }
    AfterMarker after_marker() const override { return AfterMarker::rest_is_a_fault; }

private:
    Input& input_;
    int field_count_;
    BinarySplitter splitter_;
};

} // namespace parallel_copy
