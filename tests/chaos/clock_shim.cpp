// Preloaded before libfaketime, which would shift absolute timers on the monotonic clock too. Asio sets one for a
// deadline that has passed, and it would then ring hours late.
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

extern "C" int timerfd_settime(int timer, int flags, const itimerspec* wanted, itimerspec* before) noexcept {
  return static_cast<int>(syscall(SYS_timerfd_settime, timer, flags, wanted, before));
}
