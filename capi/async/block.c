#include "async/block.h"

#include "support/memory.h"

#include <pthread.h>

// A kept block would hide a use after free from AddressSanitizer.
#ifdef __SANITIZE_ADDRESS__
#define MOST_SPARES 0
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define MOST_SPARES 0
#endif
#endif
#ifndef MOST_SPARES
#define MOST_SPARES 32
#endif

struct spare {
  struct spare *next;
};

struct spares {
  struct spare *first;
  /// How many more may be kept. Zero unless the thread's end will free them.
  int room;
  bool opened;
};

static _Thread_local struct spares this_spares;
static pthread_key_t thread_end;
static bool has_thread_end;

static void close_spares(void *pointer) {
  struct spares *spares = pointer;
  while (spares->first) {
    struct spare *spare = spares->first;
    spares->first = spare->next;
    mem_free(spare);
  }
  spares->room = 0;
}

static void create_thread_end(void) {
  has_thread_end = !pthread_key_create(&thread_end, close_spares);
}

__attribute__((cold)) static void open_spares(struct spares *spares) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_thread_end);
  spares->opened = true;
  if (has_thread_end && !pthread_setspecific(thread_end, spares))
    spares->room = MOST_SPARES;
}

void *block_alloc(void) {
  struct spares *spares = &this_spares;
  struct spare *spare = spares->first;
  if (!spare)
    return mem_alloc(BLOCK_SIZE);
  spares->first = spare->next;
  spares->room++;
  return spare;
}

void block_free(void *block) {
  struct spares *spares = &this_spares;
  if (!spares->room) {
    if (!spares->opened)
      open_spares(spares);
    mem_free(block);
    return;
  }
  struct spare *spare = block;
  spare->next = spares->first;
  spares->first = spare;
  spares->room--;
}
