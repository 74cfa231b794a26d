#include "app/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <memory>

#include "core/result.hpp"

namespace orderonce::app {
namespace {

using File = std::unique_ptr<std::FILE, decltype(&std::fclose)>;

[[noreturn]] void cannot(std::string_view action, const std::filesystem::path& file) {
  throw Fatal(fmt::format("cannot {} {}: {}", action, file.string(), std::generic_category().message(errno)));
}

}  // namespace

std::string read_file(const std::filesystem::path& file, std::size_t max_size) {
  // /dev/stdin cannot be opened when it is a socket, as under ssh or a parent such as Node.
  const File input(file == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(file.c_str(), "rbe"), std::fclose);
  if (!input) cannot("read", file);
  std::string content;
  std::array<char, 65536> piece{};
  while (std::feof(input.get()) == 0) {
    content.append(piece.data(), std::fread(piece.data(), 1, piece.size(), input.get()));
    if (std::ferror(input.get()) != 0) cannot("read", file);
    if (content.size() > max_size)
      throw Fatal(fmt::format("{} is too large: the limit is {} bytes", file.string(), max_size));
  }
  return content;
}

void write_file_durably(const std::filesystem::path& file, std::string_view content) {
  std::string draft = file.string() + ".XXXXXX";
  const int descriptor = mkostemp(draft.data(), O_CLOEXEC);
  if (descriptor < 0) cannot("write", file);
  const File output(fdopen(descriptor, "wb"), std::fclose);
  if (!output || std::fwrite(content.data(), 1, content.size(), output.get()) != content.size() ||
      std::fflush(output.get()) != 0 || fsync(fileno(output.get())) != 0 ||
      std::rename(draft.c_str(), file.c_str()) != 0) {
    // It may hold secrets or card keys. Removing it leaves errno as it is.
    unlink(draft.c_str());
    cannot("write", file);
  }
  const File folder(std::fopen(std::filesystem::absolute(file).parent_path().c_str(), "re"), std::fclose);
  if (!folder || fsync(fileno(folder.get())) != 0) cannot("write", file);
}

FileLock::FileLock(const std::filesystem::path& file, const std::string& if_held)
    : descriptor_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  if (descriptor_ < 0) cannot("open", file);
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return;
  close(descriptor_);
  throw Fatal(if_held);
}

FileLock::~FileLock() { close(descriptor_); }

}  // namespace orderonce::app
