// Ctrl-C while the main thread is inside MLIR, where Python cannot handle it.
//
// A signal handler may do almost nothing. It sets the flag that opfx's passes
// watch, and wakes a thread that takes the GIL and raises KeyboardInterrupt in
// the callbacks on MLIR's workers. Only a call on the main thread is watched,
// and only one at a time.

#include "runtime/runtime.h"

#include "mlir-c/Opfx/Run.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>

static struct {
  struct call *call;
  volatile sig_atomic_t flag;
  bool has_thread;
  pthread_t thread;
  sem_t wake;
  atomic_bool over;
  struct sigaction pythons;
} watch;

static void on_signal(int number) {
  watch.pythons.sa_handler(number);
  __atomic_store_n(&watch.flag, 1, __ATOMIC_RELAXED);
  sem_post(&watch.wake);
}

static void interrupt_callbacks(void) {
  PyGILState_STATE gil = PyGILState_Ensure();
  if (!watch.call->exception)
    watch.call->exception = PyObject_CallNoArgs(PyExc_KeyboardInterrupt);
  for (struct worker_callback *w = watch.call->workers; w; w = w->next) {
    w->interrupted = true;
    PyThreadState_SetAsyncExc(w->thread, PyExc_KeyboardInterrupt);
  }
  PyErr_Clear();
  PyGILState_Release(gil);
}

/// A callback may catch one KeyboardInterrupt, so every signal counts.
static void *wait_for_signals(void *Py_UNUSED(unused)) {
  for (;;) {
    while (sem_wait(&watch.wake))
      continue;
    if (atomic_load(&watch.over))
      return NULL;
    interrupt_callbacks();
  }
}

/// A program with a handler of its own has said that Ctrl-C means something
/// else.
static bool raises_keyboard_interrupt(void) {
  PyObject *module = PyImport_ImportModule("_signal");
  PyObject *standard =
      module ? PyObject_GetAttrString(module, "default_int_handler") : NULL;
  PyObject *handler =
      standard ? PyObject_CallMethod(module, "getsignal", "i", SIGINT) : NULL;
  bool same = handler && handler == standard;
  Py_XDECREF(handler);
  Py_XDECREF(standard);
  Py_XDECREF(module);
  PyErr_Clear();
  return same;
}

static void give_signal_back(void) {
  struct sigaction present;
  if (!sigaction(SIGINT, NULL, &present) && present.sa_handler == on_signal)
    sigaction(SIGINT, &watch.pythons, NULL);
}

/// A child has only the thread that forked, so the call of another never ends.
static void forget_other_threads(void) {
  watch.has_thread = false;
  if (watch.call && watch.call->thread != &this_thread) {
    give_signal_back();
    watch.call = NULL;
  }
}

void interrupt_watch(struct call *call) {
  static bool knows_of_forks;
  if (!knows_of_forks)
    knows_of_forks = !pthread_atfork(NULL, NULL, forget_other_threads);
  if (!call->on_main_thread || !call->has_turn || watch.call ||
      !raises_keyboard_interrupt() || sigaction(SIGINT, NULL, &watch.pythons) ||
      (watch.pythons.sa_flags & SA_SIGINFO) ||
      watch.pythons.sa_handler == SIG_DFL ||
      watch.pythons.sa_handler == SIG_IGN || sem_init(&watch.wake, 0, 0))
    return;
  watch.call = call;
  watch.flag = 0;
  call->watches_interrupts = true;
  opfxContextSetInterruptFlag(call->context->handle, &watch.flag);
  struct sigaction ours = watch.pythons;
  ours.sa_handler = on_signal;
  sigaction(SIGINT, &ours, NULL);
}

void interrupt_watch_workers(struct call *call) {
  interrupt_watch(call);
  if (watch.call != call)
    return;
  atomic_store(&watch.over, false);
  watch.has_thread =
      !pthread_create(&watch.thread, NULL, wait_for_signals, NULL);
}

bool interrupt_unwatch(void) {
  give_signal_back();
  opfxContextSetInterruptFlag(watch.call->context->handle, NULL);
  if (watch.has_thread) {
    atomic_store(&watch.over, true);
    sem_post(&watch.wake);
    PyThreadState *state = PyEval_SaveThread();
    pthread_join(watch.thread, NULL);
    PyEval_RestoreThread(state);
  }
  watch.has_thread = false;
  watch.call = NULL;
  return watch.flag;
}
