// Applying a list of changes, whole or not at all. Everything that can fail
// comes first, and none of that is visible to MLIR or to a query.

#include "registry/state.h"

struct prepared_change {
  /// Null if the change has nothing to act on.
  struct entry *entry;
  /// The new provider; once the change is made, the one that it replaced.
  struct provider *provider;
};

struct provider *provider_create(const struct change *change) {
  const struct interface *interface = change->interface;
  size_t methods = interface->method_count * sizeof(any_method);
  size_t source = change->source.data ? change->source.length : 0;
  struct provider *provider =
      mem_calloc(1, sizeof *provider + methods + source + 1);
  if (!provider)
    return NULL;
  const char *fields = change->callbacks;
  size_t word = sizeof(any_method);
  memcpy((void *)&provider->construct, fields, word);
  memcpy((void *)&provider->destruct, fields + word, word);
  memcpy((void *)provider->methods, fields + 2 * word, methods);
  memcpy((void *)&provider->user_data, fields + 2 * word + methods,
         sizeof provider->user_data);
  char *copy = (char *)provider->methods + methods;
  if (source)
    memcpy(copy, change->source.data, source);
  provider->source = (MlirStringRef){copy, source};
  provider->interface = interface;
  provider->start = change->start;
  provider->is_internal = change->is_internal;
  provider->is_trusted = change->is_trusted;
  return provider;
}

static bool adds_something(const struct change *change) {
  return change->interface ? change->callbacks != NULL : change->traits != 0;
}

/// An entry left by a failed change may predate its dialect, so this is done
/// until the name is claimed. False if memory ran out.
static bool look_up_native(MlirContext context, struct entry *entry) {
  if (entry->claim)
    return true;
  entry->native = bridge_name_info(context, entry->name);
  entry->built_in =
      entry->native.origin == ORIGIN_CPP ? built_in_entry(entry->name) : NULL;
  return !entry->built_in || entry->built_in->name.data;
}

static bool prepare(struct registry *registry, MlirContext context,
                    const struct change *changes, struct prepared_change *steps,
                    size_t count) {
  for (size_t i = 0; i < count; i++) {
    const struct change *change = &changes[i];
    if (!adds_something(change) && !registry_find(context, change->op_name))
      continue;
    struct entry *entry = steps[i].entry =
        registry_add_entry(registry, change->op_name);
    if (!entry || (!change->is_of_type && !look_up_native(context, entry)))
      return false;
    if (change->interface && change->callbacks) {
      steps[i].provider = provider_create(change);
      if (!steps[i].provider)
        return false;
      steps[i].provider->overrides_native =
          has_native_model(entry->name, &entry->native, change->interface);
    }
  }
  return true;
}

/// Puts `provider` (or nothing) in the place of the entry's provider of
/// `interface`, and returns that one.
static struct provider *exchange(struct entry *entry,
                                 const struct interface *interface,
                                 struct provider *provider) {
  struct provider **link = &entry->others;
  if (interface->slot != NO_SLOT)
    link = &entry->providers[interface->slot];
  while (*link && (*link)->interface != interface)
    link = &(*link)->next;
  struct provider *old = *link, *rest = old ? old->next : NULL;
  if (provider)
    provider->next = rest;
  *link = provider ? provider : rest;

  struct registry *registry = entry->registry;
  registry->deferred_providers += provider && provider->start;
  registry->deferred_providers -= old && old->start;
  return old;
}

static void apply_change(MlirContext context, const struct change *change,
                         struct prepared_change *step) {
  struct entry *entry = step->entry;
  if (change->interface)
    step->provider = exchange(entry, change->interface, step->provider);
  else
    entry->traits = change->traits;
  entry->implied_traits = entry->roles = 0;
  for (size_t slot = 0; slot < MOST_SLOTS; slot++) {
    const struct provider *provider = entry->providers[slot];
    entry->implied_traits |= provider ? provider->interface->implied_traits : 0;
    entry->roles |= provider ? provider->interface->role : 0;
  }
  if (entry->native.origin == ORIGIN_CPP)
    entry->implied_traits &= OpfxTraitRecursive;
  if (!change->is_of_type)
    update_mlir_hooks(context, entry);
}

static void commit(MlirContext context, const struct change *changes,
                   struct prepared_change *steps, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (steps[i].provider && steps[i].provider->construct)
      steps[i].provider->construct(steps[i].provider->user_data);
  for (size_t i = 0; i < count; i++)
    if (steps[i].entry)
      apply_change(context, &changes[i], &steps[i]);
  for (size_t i = 0; i < count; i++)
    if (steps[i].provider)
      provider_destroy(steps[i].provider);
}

static bool all_accepted(MlirContext context, const struct change *changes,
                         size_t count) {
  struct text why = {0};
  bool accepted = true;
  for (size_t i = 0; accepted && i < count; i++)
    accepted = registry_check(context, &changes[i], &why);
  if (!accepted)
    emit_error(mlirLocationUnknownGet(context), "%s", text_get(&why).data);
  text_free(&why);
  return accepted;
}

bool registry_apply(MlirContext context, const struct change *changes,
                    size_t count) {
  if (!registry_may_change(context) || !all_accepted(context, changes, count))
    return false;
  bridge_context_prepare(context);
  struct registry *registry = registry_get(context);
  struct prepared_change *steps = mem_calloc(count, sizeof *steps);
  bool prepared =
      registry && steps && prepare(registry, context, changes, steps, count);
  if (prepared) {
    registry->users++;
    commit(context, changes, steps, count);
    registry->users--;
  } else {
    for (size_t i = 0; steps && i < count; i++)
      mem_free(steps[i].provider);
    emit_error(mlirLocationUnknownGet(context), "out of memory");
  }
  mem_free(steps);
  return prepared;
}
