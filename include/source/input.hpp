// All that a statement reads: a file, the files of a pattern, a program or the client. An archive among them
// stands for its members.
#pragma once

#include "server/action.hpp"
#include "source/file_walk.hpp"
#include "source/pattern.hpp"
#include "source/stored_files.hpp"

extern "C" {
#include "commands/copy.h"
}

namespace parallel_copy {

struct GivenRows;

class Input {
public:
    // If there are "matches", they are all that the statement's pattern stands for.
    Input(const CopyStmt& statement, int column_count, Opening opening,
          std::span<const ListedFile> matches = {});

    // Call first. The rows take the place of the statement's source, and the one file has just their header.
    void give(GivenRows& rows);
    GivenRows* given_rows() const { return given_rows_; }

    // Opens the first file, unless that is done.
    void open();
    // Also waits for its first bytes. If they are an archive's, the members are listed, and the first is the
    // file.
    void recognise();
    // Calls BeginCopyFrom(), and opens the input at the point where that would.
    CopyFromState begin_copy(ParseState* parse, Relation target, Node* where, List* options);

    const Opening& opening() const { return opening_; }
    InputFile& file() const { return *cursor_.walk.file(); }
    std::size_t file_number() const { return number_; }
    // Returns false, and stays at the current file, if that is the last.
    bool next_file();
    // Empty unless the input is a pattern or an archive. The members have a name and no more.
    std::span<const ListedFile> listed_files() const { return listed_.span(); }
    // The place among the pattern's matches of this file, or of its archive.
    std::size_t origin_of(std::size_t number) const {
        return listed_.empty() ? 0 : origins_of_listed_[number];
    }
    // As in the plan.
    const Array<const char*>& shown_names() const { return shown_names_; }
    std::span<const char> packed_paths() const {
        return std::ranges::count(is_packed_, true) > 0 ? packed_paths_.span() : std::span<char>();
    }
    // The regular files in which any process finds the input, as C strings. There are none for a stream.
    std::span<const char> paths() const;

    // Call before anything is read. It copies a stream to a temporary file.
    void make_rereadable();

    // Errors name the file, if there may be several.
    void naming_file(std::size_t number, Action work) const;

    // Shows every file to "look", ahead of the load. Only the first stays as "look" leaves it.
    void look_at_each_file(ActionOn<InputFile&, std::size_t> look);

    // Lets "read" use up every file, and then starts over. What it allocates is freed after each.
    void read_each_file(ActionOn<InputFile&> read);

    // Goes back to the start of an input that is rereadable.
    void start_over();

    // Between these calls, workers may decompress the files that follow the current one.
    void open_lanes(Lanes& lanes);
    void close_lanes();
    // Readable when a file that is idle may have more. Invalid if that will come from a worker.
    pgsocket descriptor() const;

    // For a format that is read at offsets. The first call uses the input up.
    const StoredFiles& store();

    // As stored, if that is known.
    std::optional<uint64> size() const;
    // The same, unless any file may be compressed or an archive. Call it at the first file.
    std::optional<uint64> plain_size() const;
    uint64 bytes_read() const { return cursor_.earlier_bytes + cursor_.walk.bytes_read(); }
    // Whether there is less than "limit" to load. May read ahead that far.
    bool is_shorter_than(std::size_t limit);

    bool stock_can_read();
    // Runs stock COPY on what has not been read.
    uint64 copy_with_stock(CopyFromState copy);

    void close();
    // Gives the source up if the work ends in an error.
    void abandon_on_error(Action work);

private:
    struct Cursor {
        FileWalk walk;
        std::size_t origin = 0;
        uint64 earlier_bytes = 0;
        Lanes* lanes = nullptr;
    };

    static int read_for_stock(void* bytes, int least, int most);
    void serving_stock(Action work);
    void keep_origin(ByteStream& bytes);
    void list_members();
    void add_listed(const ListedFile& file);
    void begin_walk(FileWalk& walk, std::size_t origin) const;
    void open_origin(Cursor& cursor, std::size_t origin) const;
    void advance(Cursor& cursor, std::size_t number) const;

    const CopyStmt& statement_;
    int column_count_; // For the client's information.
    Opening opening_;
    MemoryContext memory_ = CurrentMemoryContext;
    std::span<const ListedFile> origins_; // The matches, or the one file if it is opened more than once.
    Spool* spool_ = nullptr;
    GivenRows* given_rows_ = nullptr;
    Array<ListedFile> listed_;
    Array<std::size_t> origins_of_listed_;
    bool are_all_plain_ = true; // The listed files.
    Array<const char*> shown_names_;
    std::size_t size_of_names_ = 0;
    Array<char> packed_paths_;
    Array<bool> is_packed_; // For each of origins_.
    StoredFiles stored_;
    Cursor cursor_;
    std::size_t number_ = 0;
    bool reading_header_ = true;
    bool was_surveyed_ = false;
};

} // namespace parallel_copy
