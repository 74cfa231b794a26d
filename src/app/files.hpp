#pragma once

#include <filesystem>
#include <string>

// These throw `Fatal`, naming the file and the cause.
namespace orderonce::app {

// "-" is standard input.
std::string read_file(const std::filesystem::path& file, std::size_t max_size);
// For the owner alone. After a power cut the file is either whole or as it was.
void write_file_durably(const std::filesystem::path& file, std::string_view content);

// Held for as long as it lives, or the process does.
class FileLock {
 public:
  // `if_held` is the message when another process has it.
  FileLock(const std::filesystem::path& file, const std::string& if_held);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int descriptor_;
};

}  // namespace orderonce::app
