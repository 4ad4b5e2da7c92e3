// All that a statement reads: a file, the files of a pattern, a program or the client.
#pragma once

#include "server/action.hpp"
#include "source/input_file.hpp"
#include "source/pattern.hpp"
#include "source/stored_files.hpp"

extern "C" {
#include "commands/copy.h"
}

namespace parallel_copy {

class Input {
public:
    Input(const CopyStmt& statement, Relation target, Opening opening);

    // Opens the first file, unless that is done.
    void open();
    // Calls BeginCopyFrom(), and opens the input at the point where that would.
    CopyFromState begin_copy(ParseState* parse, Node* where, List* options);

    const Opening& opening() const { return opening_; }
    InputFile& file() { return *file_; }
    std::size_t file_number() const { return number_; }
    // Returns false, and stays at the current file, if that is the last.
    bool next_file();
    // Empty unless the statement names a pattern.
    std::span<const ListedFile> listed_files() const { return listed_; }

    // Errors name the file, if there may be several.
    void naming_file(std::size_t number, Action work) const;

    // Shows every file to "look", ahead of the load. Only the first stays as "look" leaves it.
    template <class Look>
    void look_at_each_file(Look look) {
        open();
        file_->recognise();
        was_surveyed_ = true;
        for (std::size_t number = 0; number < std::max<std::size_t>(listed_.size(), 1); number++) {
            naming_file(number, [&] {
                InputFile* file = number == 0 ? file_ : open_listed(number);
                look(*file, number);
                if (number != 0)
                    file->close();
            });
        }
    }

    // For a format that is read at offsets. The first call uses the input up.
    const StoredFiles& store();

    // As stored, if that is known.
    std::optional<uint64> size() const;
    uint64 bytes_read() const { return earlier_bytes_ + file_->source().bytes_read(); }
    // Whether there is less than "limit" to load. May read ahead that far.
    bool is_shorter_than(std::size_t limit);

    bool stock_can_read();
    // Runs stock COPY on what has not been read.
    uint64 copy_with_stock(CopyFromState copy);

    void close();
    // Call instead when an error ends the load.
    void abandon();

private:
    static int read_for_stock(void* bytes, int least, int most);
    void serving_stock(Action work);
    InputFile* open_listed(std::size_t number) const;

    const CopyStmt& statement_;
    Relation target_;
    Opening opening_;
    MemoryContext memory_ = CurrentMemoryContext;
    std::span<const ListedFile> listed_;
    StoredFiles stored_;
    InputFile* file_ = nullptr;
    std::size_t number_ = 0;
    uint64 earlier_bytes_ = 0;
    bool reading_header_ = true;
    bool was_surveyed_ = false;
};

} // namespace parallel_copy
