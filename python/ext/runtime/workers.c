// Keeping MLIR's worker threads from fighting over the GIL.
//
// A thread that finds the GIL taken sleeps in the kernel, and one that takes it
// from another core has to fetch the interpreter's memory from there. Either
// costs several times what a short callback does. So workers pass a gate first.
// One that finds it shut spins; one that keeps finding it shut steps aside for
// longer and longer, which leaves the interpreter to one core while callbacks
// are dense. The gate is no lock: nobody waits at it for long.

#include "runtime/runtime.h"

#include <time.h>

enum {
  SPINS = 1000,
  /// Collisions are forgotten after this many callbacks without one.
  CALM = 32,
  /// This many are put down to chance.
  TOLERATED = 4,
  /// The first sleep, in nanoseconds, and how often it may double.
  SLEEP = 32000,
  DOUBLINGS = 6,
};

/// Counts entries and exits, so it is odd while the gate is shut.
static _Alignas(64) atomic_uint gate;

static unsigned gate_state(void) {
  return atomic_load_explicit(&gate, memory_order_relaxed);
}

static bool is_open(void) { return gate_state() % 2 == 0; }

static bool try_to_enter(void) {
  unsigned state = gate_state();
  return state % 2 == 0 && atomic_compare_exchange_strong_explicit(
                               &gate, &state, state + 1, memory_order_relaxed,
                               memory_order_relaxed);
}

static bool spin_until(bool (*condition)(void)) {
  for (int i = 0; i < SPINS; i++) {
    if (condition())
      return true;
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
  }
  return false;
}

bool gate_enter(struct thread *thread) {
  if (try_to_enter()) {
    if (++thread->calm > CALM)
      thread->collisions = 0;
    return true;
  }
  thread->calm = 0;
  // Whoever is inside may be in a long callback, or off its core. Waiting for
  // that once is enough.
  if (gate_state() == thread->gave_up_on || !spin_until(is_open)) {
    thread->gave_up_on = gate_state() | 1;
    thread->collisions = 0;
    return false;
  }
  if (thread->collisions >= TOLERATED) {
    long time = (long)SLEEP << (thread->collisions - TOLERATED);
    nanosleep(&(struct timespec){.tv_nsec = time}, NULL);
  }
  thread->collisions += thread->collisions < TOLERATED + DOUBLINGS;
  return spin_until(try_to_enter);
}

void gate_leave(void) {
  atomic_store_explicit(&gate, gate_state() + 1, memory_order_relaxed);
}

/// Registers a destructor that runs while the thread's keys, Python's among
/// them, still have their values. Null where the C library has none.
extern int __cxa_thread_atexit_impl(void (*)(void *), void *, void *)
    __attribute__((weak));

static void drop_thread_state(void *Py_UNUSED(unused)) {
  if (!Py_IsInitialized())
    return;
  (void)PyGILState_Ensure();
  PyGILState_Release(PyGILState_LOCKED);
  PyGILState_Release(PyGILState_UNLOCKED);
}

void keep_thread_state(void) {
  if (__cxa_thread_atexit_impl &&
      !__cxa_thread_atexit_impl(drop_thread_state, NULL, (void *)&gate))
    (void)PyGILState_Ensure();
}
