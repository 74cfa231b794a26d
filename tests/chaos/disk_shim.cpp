// Preloaded into a server, this stands between it and its disk. Files in the folder $CHAOS_DISK steer it:
//   pause    each sync takes this many more milliseconds
//   hold     no sync returns while this exists; one that waits makes `held`
//   skip     syncs do nothing
//   synced/  gets a copy of each file as it was at its last sync, which is what a power cut would leave
//   full     no file may grow
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>

namespace {

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

std::string control(const std::string& name) { return std::getenv("CHAOS_DISK") + ("/" + name); }

bool is_set(const std::string& name) { return access(control(name).c_str(), F_OK) == 0; }

off_t size_of_file(int file) {
  struct stat status{};
  return fstat(file, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
}

void take_time() {
  char millis[16] = {};
  if (const int pause = open(control("pause").c_str(), O_RDONLY | O_CLOEXEC); pause >= 0) {
    if (read(pause, millis, sizeof millis - 1) > 0) usleep(std::atoi(millis) * 1000);
    close(pause);
  }
  if (is_set("hold")) close(creat(control("held").c_str(), 0600));
  while (is_set("hold")) usleep(2000);
}

// The copy is made first and counts last, so that neither a later write nor an unfinished sync survives by it. It is
// read through the caller's descriptor, since closing another one would drop the process's locks on the file.
void keep_copy(int file) {
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  const int copy = creat(control("copy").c_str(), 0600);
  for (off_t at = 0, size = size_of_file(file); at < size && sendfile(copy, file, &at, size - at) > 0;) {
  }
  close(copy);
  take_time();
  std::string path(PATH_MAX, '\0');
  path.resize(readlink(("/proc/self/fd/" + std::to_string(file)).c_str(), path.data(), path.size()));
  std::rename(control("copy").c_str(), control("synced" + path.substr(path.rfind('/'))).c_str());
}

int sync_with(const char* name, int file) {
  if (is_set("skip")) return 0;
  if (is_set("synced") && size_of_file(file) >= 0) {
    keep_copy(file);
  } else {
    take_time();
  }
  return real<int(int)>(name)(file);
}

bool has_no_room(int file, off_t end) {
  if (!is_set("full") || end <= size_of_file(file)) return false;
  errno = ENOSPC;
  return true;
}

}  // namespace

extern "C" {

int fsync(int file) { return sync_with("fsync", file); }
int fdatasync(int file) { return sync_with("fdatasync", file); }

ssize_t pwrite64(int file, const void* bytes, size_t size, off_t at) {
  static auto* const write = real<decltype(pwrite64)>("pwrite64");
  return has_no_room(file, at + static_cast<off_t>(size)) ? -1 : write(file, bytes, size, at);
}
ssize_t pwrite(int file, const void* bytes, size_t size, off_t at) { return pwrite64(file, bytes, size, at); }

int posix_fallocate64(int file, off_t at, off_t size) {
  return has_no_room(file, at + size) ? ENOSPC : real<decltype(posix_fallocate64)>("posix_fallocate64")(file, at, size);
}
int posix_fallocate(int file, off_t at, off_t size) { return posix_fallocate64(file, at, size); }
}
