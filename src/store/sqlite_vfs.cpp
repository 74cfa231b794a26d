#include "store/sqlite_vfs.hpp"

#include <sqlite3.h>

#include <string>

namespace orderonce::store {
namespace {

// SQLite's own write takes less than 128 KiB at a time.
constexpr std::size_t kMaxJoinedBytes = (128 << 10) - 1;

// Ours come first, so that a file's pointer to them also leads to those that it had.
struct Methods {
  sqlite3_io_methods ours;
  const sqlite3_io_methods* usual;
};

const sqlite3_io_methods& usual_methods(sqlite3_file* file) {
  return *reinterpret_cast<const Methods*>(file->pMethods)->usual;
}

struct HeldBack {
  sqlite3_file* log = nullptr;
  sqlite3_int64 offset = 0;
  std::string bytes;

  int write_out() {
    if (bytes.empty()) return SQLITE_OK;
    const int status = usual_methods(log).xWrite(log, bytes.data(), static_cast<int>(bytes.size()), offset);
    bytes.clear();
    return status;
  }
};

thread_local HeldBack held_back;

int write_joined(sqlite3_file* log, const void* data, int size, sqlite3_int64 offset) {
  HeldBack& held = held_back;
  if (held.log != log || held.offset + std::ssize(held.bytes) != offset || held.bytes.size() + size > kMaxJoinedBytes) {
    if (const int status = held.write_out(); status != SQLITE_OK) return status;
  }
  if (held.bytes.empty()) {
    held.log = log;
    held.offset = offset;
  }
  held.bytes.append(static_cast<const char*>(data), static_cast<std::size_t>(size));
  return SQLITE_OK;
}

// A commit's sync waits behind all that the disk has been given, so a checkpoint gives it only a little at a time.
int write_paced(sqlite3_file* database, const void* data, int size, sqlite3_int64 offset) {
  constexpr unsigned kPagesPerSync = 256;
  thread_local unsigned written = 0;
  const sqlite3_io_methods& usual = usual_methods(database);
  const int status = usual.xWrite(database, data, size, offset);
  return status == SQLITE_OK && ++written % kPagesPerSync == 0 ? usual.xSync(database, SQLITE_SYNC_NORMAL) : status;
}

// The usual method, once nothing is held back.
template <auto kMethod, class... Arguments>
int after_writing(sqlite3_file* file, Arguments... arguments) {
  const int status = held_back.write_out();
  return status != SQLITE_OK ? status : (usual_methods(file).*kMethod)(file, arguments...);
}

// Nothing may be written once the lock is gone, since it could land on another process's commit. A failure does not
// keep the lock: a commit has synced by now, so what is still held back was rolled back.
template <auto kMethod, class... Arguments>
int before_letting_go(sqlite3_file* file, Arguments... arguments) {
  held_back.write_out();
  return (usual_methods(file).*kMethod)(file, arguments...);
}

Methods methods_for_log(const sqlite3_io_methods* usual) {
  Methods methods{*usual, usual};
  methods.ours.xWrite = write_joined;
  methods.ours.xRead = after_writing<&sqlite3_io_methods::xRead>;
  methods.ours.xSync = after_writing<&sqlite3_io_methods::xSync>;
  methods.ours.xTruncate = after_writing<&sqlite3_io_methods::xTruncate>;
  methods.ours.xFileSize = after_writing<&sqlite3_io_methods::xFileSize>;
  methods.ours.xClose = before_letting_go<&sqlite3_io_methods::xClose>;
  return methods;
}

Methods methods_for_database(const sqlite3_io_methods* usual) {
  Methods methods{*usual, usual};
  methods.ours.xWrite = write_paced;
  methods.ours.xShmLock = before_letting_go<&sqlite3_io_methods::xShmLock>;
  return methods;
}

int open_file(sqlite3_vfs* /*ours*/, const char* name, sqlite3_file* file, int flags, int* granted) {
  sqlite3_vfs* usual = sqlite3_vfs_find(nullptr);
  const int status = usual->xOpen(usual, name, file, flags, granted);
  if (status == SQLITE_OK && (flags & SQLITE_OPEN_WAL) != 0) {
    static const Methods methods = methods_for_log(file->pMethods);
    file->pMethods = &methods.ours;
  } else if (status == SQLITE_OK && (flags & SQLITE_OPEN_MAIN_DB) != 0) {
    static const Methods methods = methods_for_database(file->pMethods);
    file->pMethods = &methods.ours;
  }
  return status;
}

}  // namespace

const char* writing_vfs() {
  static sqlite3_vfs vfs = *sqlite3_vfs_find(nullptr);
  static const char* const name = [] {
    vfs.zName = "orderonce-writing";
    vfs.xOpen = open_file;
    sqlite3_vfs_register(&vfs, 0);
    return vfs.zName;
  }();
  return name;
}

}  // namespace orderonce::store
