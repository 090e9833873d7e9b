// Deadlines, and sleeping until a word of memory changes.

#ifndef OPFX_ASYNC_CLOCK_H
#define OPFX_ASYNC_CLOCK_H

#include <stdatomic.h>
#include <stdint.h>

#define MILLISECONDS INT64_C(1000000)
#define SECONDS INT64_C(1000000000)

/// The deadline that never comes.
#define NEVER INT64_MAX

/// Nanoseconds on the monotonic clock.
int64_t clock_now(void);

/// The time `nanoseconds` from now; NEVER if that is out of range.
int64_t clock_after(int64_t nanoseconds);

/// Sleeps if the low 32 bits of `*word` are those of `seen`, until wake_all or
/// the deadline. May return early.
void sleep_on(_Atomic uintptr_t *word, uintptr_t seen, int64_t deadline);

void wake_all(_Atomic uintptr_t *word);

/// Passes about `nanoseconds` without touching shared memory, and lets another
/// thread have the CPU if one wants it.
void linger(int64_t nanoseconds);

#endif
