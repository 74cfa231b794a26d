#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>

// These throw `Fatal`, naming the file and the cause.
namespace orderonce::app {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

// The cause is errno's.
[[noreturn]] void cannot(std::string_view action, const std::filesystem::path& file);

// "-" is standard input.
std::string read_file(const std::filesystem::path& file, std::size_t max_size);
// The same, to be read more than once: a pipe is first emptied into a temporary file that has no name.
File open_seekable(const std::filesystem::path& file);

// A file for the owner alone, which takes its name only once it is whole and on the disk.
class Draft {
 public:
  enum class IfPresent : std::uint8_t { replace, refuse };

  Draft(std::filesystem::path file, IfPresent if_present);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  // Removes one that was not finished, since it may hold secrets or card keys.
  ~Draft();

  int descriptor() const { return descriptor_; }
  void finish();

 private:
  std::filesystem::path file_;
  IfPresent if_present_;
  std::string draft_;
  int descriptor_ = -1;
};

// After a power cut the file is either whole or as it was.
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
