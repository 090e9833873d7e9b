#include "async/clock.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int64_t clock_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * SECONDS + now.tv_nsec;
}

int64_t clock_after(int64_t nanoseconds) {
  int64_t deadline;
  return __builtin_add_overflow(clock_now(), nanoseconds, &deadline) ? NEVER
                                                                     : deadline;
}

static char *low_half(_Atomic uintptr_t *word) {
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
  return (char *)word + sizeof *word - sizeof(uint32_t);
#else
  return (char *)word;
#endif
}

void sleep_on(_Atomic uintptr_t *word, uintptr_t seen, int64_t deadline) {
  struct timespec until = {deadline / SECONDS, deadline % SECONDS};
  syscall(SYS_futex, low_half(word), FUTEX_WAIT_BITSET_PRIVATE, (uint32_t)seen,
          deadline == NEVER ? NULL : &until, NULL, FUTEX_BITSET_MATCH_ANY);
}

void wake_all(_Atomic uintptr_t *word) {
  syscall(SYS_futex, low_half(word), FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL,
          0);
}

void linger(int64_t nanoseconds) {
  int64_t until = clock_now() + nanoseconds;
  do
    sched_yield();
  while (clock_now() < until);
}
