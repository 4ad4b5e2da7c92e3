// The files that one file stands for: itself, or the members of an archive in their order.
#pragma once

#include "source/input_file.hpp"

namespace parallel_copy {

class FileWalk {
public:
    static constexpr std::size_t max_depth = 4;

    // The walk closes "file". Members are named as if the archive were a directory. "name" may be null.
    void begin(InputFile& file, const char* name);
    // Recognises the current file, and enters it if it is an archive. It must come before next().
    void descend();
    // Returns false, with everything closed, after the last file.
    bool next();
    void close();

    // Null unless the walk is under way.
    InputFile* file() const { return file_; }
    const char* name() const { return name_; }
    bool is_in_archive() const { return depth_ > 0; }
    // Of the outermost file.
    uint64 bytes_read() const { return (depth_ > 0 ? levels_[0].file : file_)->bytes_read(); }

private:
    struct Level {
        InputFile* file;
        const char* name;
        Spool* spool;   // For a zip archive that is no file of its own.
        Source* source; // The file's, or the spool's.
        ArchiveReader* reader;
        std::size_t entries;
        bool has_files;
    };

    void enter();
    bool open_member(Level& level);
    void find_member();
    void leave();

    MemoryContext memory_ = CurrentMemoryContext;
    std::array<Level, max_depth> levels_{};
    std::size_t depth_ = 0;
    InputFile* file_ = nullptr;
    const char* name_ = nullptr;
};

} // namespace parallel_copy
