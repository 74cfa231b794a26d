#include "app/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <functional>

#include "core/result.hpp"

namespace orderonce::app {
namespace {

File open_input(const std::filesystem::path& file) {
  // /dev/stdin cannot be opened when it is a socket, as under ssh or a parent such as Node.
  File input(file == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(file.c_str(), "rbe"), std::fclose);
  if (!input) cannot("read", file);
  return input;
}

void read_pieces(std::FILE* input, const std::filesystem::path& file,
                 const std::function<void(std::string_view)>& take) {
  std::array<char, 65536> piece{};
  while (std::feof(input) == 0) {
    const std::size_t size = std::fread(piece.data(), 1, piece.size(), input);
    if (std::ferror(input) != 0) cannot("read", file);
    take({piece.data(), size});
  }
}

void write_whole(int descriptor, std::string_view bytes, const std::filesystem::path& file) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.begin(), bytes.size());
    if (written < 0) cannot("write", file);
    bytes.remove_prefix(static_cast<std::size_t>(written));
  }
}

bool rename_unless_present(const char* from, const char* to) {
  if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) return true;
  // NFS lacks that flag, and has links.
  return errno == EINVAL && link(from, to) == 0 && unlink(from) == 0;
}

}  // namespace

void cannot(std::string_view action, const std::filesystem::path& file) {
  throw Fatal(fmt::format("cannot {} {}: {}", action, file.string(), std::generic_category().message(errno)));
}

std::string read_file(const std::filesystem::path& file, std::size_t max_size) {
  std::string content;
  read_pieces(open_input(file).get(), file, [&](std::string_view piece) {
    content += piece;
    if (content.size() > max_size) {
      throw Fatal(fmt::format("{} is too large: the limit is {} bytes", file.string(), max_size));
    }
  });
  return content;
}

File open_seekable(const std::filesystem::path& file) {
  File input = open_input(file);
  if (lseek(fileno(input.get()), 0, SEEK_CUR) == 0) return input;
  File copy(std::tmpfile(), std::fclose);
  constexpr std::string_view kCopy = "a temporary file in /tmp";
  if (!copy) cannot("make", kCopy);
  read_pieces(input.get(), file, [&](std::string_view piece) { write_whole(fileno(copy.get()), piece, kCopy); });
  return copy;
}

Draft::Draft(std::filesystem::path file, IfPresent if_present)
    : file_(std::move(file)), if_present_(if_present), draft_(file_.string() + ".partial-XXXXXX") {
  if (std::error_code ignored; if_present_ == IfPresent::refuse && exists(symlink_status(file_, ignored))) {
    throw Fatal(fmt::format("{} exists already, and is left as it is; name a new file", file_.string()));
  }
  descriptor_ = mkostemp(draft_.data(), O_CLOEXEC);
  if (descriptor_ < 0) cannot("write", file_);
}

Draft::~Draft() {
  close(descriptor_);
  if (!draft_.empty()) unlink(draft_.c_str());
}

void Draft::finish() {
  if (fsync(descriptor_) != 0) cannot("write", file_);
  const bool is_renamed = if_present_ == IfPresent::replace ? std::rename(draft_.c_str(), file_.c_str()) == 0
                                                            : rename_unless_present(draft_.c_str(), file_.c_str());
  if (!is_renamed) cannot("write", file_);
  draft_.clear();
  const File folder(std::fopen(std::filesystem::absolute(file_).parent_path().c_str(), "re"), std::fclose);
  if (!folder || fsync(fileno(folder.get())) != 0) cannot("write", file_);
}

void write_file_durably(const std::filesystem::path& file, std::string_view content) {
  Draft draft(file, Draft::IfPresent::replace);
  write_whole(draft.descriptor(), content, file);
  draft.finish();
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
