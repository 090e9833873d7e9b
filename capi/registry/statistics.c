#include "registry/statistics.h"

#include "mlir-c/Opfx/Run.h"
#include "registry/state.h"

static int compare(const struct counter *counter, const char *group,
                   const char *name) {
  int order = strcmp(counter->group, group);
  return order ? order : strcmp(counter->name, name);
}

_Atomic int64_t *statistics_counter(MlirContext context, const char *group,
                                    const char *name) {
  struct registry *registry = registry_get(context);
  if (!registry)
    return NULL;
  struct counter *_Atomic *link = &registry->counters, *fresh = NULL;
  for (;;) {
    struct counter *next = *link;
    int order = next ? compare(next, group, name) : 1;
    if (order == 0) {
      mem_free(fresh);
      return &next->value;
    }
    if (order < 0) {
      link = &next->next;
      continue;
    }
    if (!fresh)
      fresh = mem_calloc(1, sizeof *fresh);
    if (!fresh)
      return NULL;
    fresh->group = group;
    fresh->name = name;
    fresh->next = next;
    if (atomic_compare_exchange_strong(link, &next, fresh))
      return &fresh->value;
  }
}

void statistics_add(MlirContext context, const char *group, const char *name,
                    int64_t amount) {
  _Atomic int64_t *counter = statistics_counter(context, group, name);
  if (counter)
    atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

static struct counter *first_counter(MlirContext context) {
  struct registry *registry =
      context_fits(context) ? registry_of(context) : NULL;
  return registry ? atomic_load(&registry->counters) : NULL;
}

void opfxContextForEachStatistic(MlirContext context,
                                 OpfxStatisticCallback callback,
                                 void *userData) {
  for (struct counter *c = first_counter(context); c && callback; c = c->next)
    callback(mlirStringRefCreateFromCString(c->group),
             mlirStringRefCreateFromCString(c->name), c->value, userData);
}

void opfxContextResetStatistics(MlirContext context) {
  for (struct counter *c = first_counter(context); c; c = c->next)
    c->value = 0;
}
