// What orderonce writes for itself and reads back, perhaps after a person or a disk has changed it.
#include <sys/mman.h>
#include <unistd.h>

#include "app/backup_file.hpp"
#include "app/data_folder.hpp"
#include "core/text.hpp"
#include "fuzz/target.hpp"
#include "guard/gate.hpp"

namespace orderonce::fuzz {
namespace {

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes = "") {
    require(write(descriptor, bytes.begin(), bytes.size()) == std::ssize(bytes), "the file is written");
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor); }

  const int descriptor = memfd_create("fuzz", MFD_CLOEXEC);
};

void ignore_progress(std::int64_t /*done*/, std::int64_t /*total*/) {}

bool check_backup(std::string_view input) {
  const MemoryFile file(input);
  try {
    app::BackupReader(file.descriptor, "backup").read_rows(ignore_progress, [](auto, auto, store::Cells cells) {
      for (const store::Cell& cell : cells) sha256(cell.bytes);
    });
  } catch (const Fatal&) {
    return false;
  }
  return true;
}

// Each line becomes a frame with the right digest, which no mutation would find.
std::string backup_of_frames(std::string_view lines) {
  std::string file = "orderonce backup 1\n";
  std::string digest;
  for (const std::string_view payload : split(lines, '\n')) {
    for (int shift = 56; shift >= 0; shift -= 8) file += static_cast<char>(payload.size() >> shift);
    digest = sha256(digest.append(sha256(payload)));
    file.append(payload).append(digest);
  }
  return file;
}

bool check_frames(std::string_view input) { return check_backup(backup_of_frames(input)); }

bool check_backup_of_cells(std::string_view input) {
  std::vector<store::Cell> cells;
  for (const std::string_view text : split(input, '\n')) {
    const auto number = parse_integer(text);
    cells.push_back(number ? store::Cell(*number) : store::Cell(text));
    if (text == "null") cells.back() = store::Cell();
  }
  const MemoryFile file;
  app::BackupWriter writer(file.descriptor, "backup", {});
  writer.add({.name = "table", .columns = "cell"}, cells);
  writer.finish();
  const auto compare = [&](auto, auto, store::Cells read) { require(std::ranges::equal(read, cells), "cells return"); };
  require(app::BackupReader(file.descriptor, "backup").read_rows(ignore_progress, compare) == std::ssize(cells),
          "every row returns");
  return true;
}

bool check_secrets(std::string_view input) {
  app::Secrets secrets;
  try {
    secrets = app::parse_secrets(input, "secrets.env");
  } catch (const Fatal&) {
    return false;
  }
  const app::Secrets none;
  const std::string lines = app::lines_for_missing(secrets, none);
  const app::Secrets again = app::parse_secrets(lines, "secrets.env");
  require(again.master_key == secrets.master_key && app::lines_for_missing(again, none) == lines,
          "secrets return from a backup as they were");
  return true;
}

bool check_kept_answer(std::string_view input) {
  const bool is_answer = guard::answer_from(input) != nullptr;
  guard::Answer answer;
  answer.content = take_until(input, '\n');
  answer.reply.order_no = take_until(input, '\n');
  answer.reply.body = input;
  std::string kept;
  guard::append_answer(kept, answer);
  const auto read = guard::answer_from(kept);
  require(read && read->content == answer.content && read->reply.order_no == answer.reply.order_no &&
              read->reply.body == answer.reply.body,
          "a kept answer returns");
  return is_answer;
}

}  // namespace

Target stored_target() {
  using namespace std::string_literals;
  const std::string frames = "\2\0\0\0\0\0\0\0\1x\1\0\0\0\0\0\0\0\7\0\0\n\0\0\3\0\0\0\0\0\0\0\2ab\n\n"s;
  const std::string key(32, 'k');
  return {
      {"backups", check_backup, {backup_of_frames(frames)}},
      {"frames", check_frames, {frames}},
      {"cells", check_backup_of_cells, {"-5\nnull\n\n卡密"}},
      {"secrets.env",
       check_secrets,
       {"# keys\nORDERONCE_SECRETS_API_KEY = " + key + " # new\r\nORDERONCE_SECRETS_MASTER_KEY='a \"" + key + "'\n"}},
      {"kept answers", check_kept_answer, {"a 201 5 7 2 3 ab\nN O\n{}"}},
  };
}

}  // namespace orderonce::fuzz
