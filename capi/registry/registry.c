// The registry of a context: its life, and reading it.

#include "registry/state.h"

MlirStringRef opfxInterfaceGetName(OpfxInterface iface) {
  const struct interface *interface = iface.ptr;
  return interface ? interface->name : STR("");
}

MlirStringRef opfxVersionGet(void) { return STR(OPFX_VERSION); }

void provider_destroy(struct provider *provider) {
  if (provider->destruct)
    provider->destruct(provider->user_data);
  mem_free(provider);
}

static void registry_destroy(void *data) {
  struct registry *registry = data;
  for (size_t i = 0; i < registry->entries.count; i++) {
    struct entry *entry = registry->entries.items[i];
    for (size_t k = 0; k < MOST_SLOTS; k++)
      if (entry->providers[k])
        provider_destroy(entry->providers[k]);
    for (struct provider *p = entry->others, *next; p; p = next) {
      next = p->next;
      provider_destroy(p);
    }
  }
  for (struct counter *c = registry->counters, *next; c; c = next) {
    next = c->next;
    mem_free(c);
  }
  VECTOR_FREE(&registry->entries);
  table_free(&registry->names);
  arena_free(&registry->arena);
  mem_free(registry);
}

struct registry *registry_get(MlirContext context) {
  struct registry *registry = registry_of(context);
  if (registry)
    return registry;
  struct registry *fresh = mem_calloc(1, sizeof *fresh);
  if (!fresh)
    return NULL;
  registry = bridge_context_own(context, fresh, registry_destroy);
  if (registry != fresh)
    mem_free(fresh);
  return registry;
}

static struct entry *find(const struct registry *registry, MlirStringRef name) {
  TABLE_EACH (&registry->names, hash_bytes(name.data, name.length), i) {
    if (str_equal(registry->entries.items[i]->name, name))
      return registry->entries.items[i];
  }
  return NULL;
}

struct entry *registry_add_entry(struct registry *registry,
                                 MlirStringRef name) {
  struct entry *entry = find(registry, name);
  if (entry)
    return entry;
  size_t index = registry->entries.count;
  entry = ARENA_NEW(&registry->arena, struct entry, 1);
  char *copy = arena_copy(&registry->arena, name.data, name.length);
  if (!entry || !copy || !VECTOR_RESERVE(&registry->entries, index + 1) ||
      !table_insert(&registry->names, hash_bytes(name.data, name.length),
                    (uint32_t)index))
    return NULL;
  entry->registry = registry;
  entry->name = (MlirStringRef){copy, name.length};
  registry->entries.items[registry->entries.count++] = entry;
  return entry;
}

const struct entry *registry_find(MlirContext context, MlirStringRef name) {
  const struct registry *registry = registry_of(context);
  return registry && name.data ? find(registry, name) : NULL;
}

const struct entry *registry_entry_at(MlirContext context, size_t index) {
  const struct registry *registry = registry_of(context);
  return registry && index < registry->entries.count
             ? registry->entries.items[index]
             : NULL;
}

const struct provider *entry_provider(const struct entry *entry,
                                      const struct interface *interface) {
  if (!entry)
    return NULL;
  if (interface->slot != NO_SLOT)
    return entry->providers[interface->slot];
  const struct provider *provider = entry->others;
  while (provider && provider->interface != interface)
    provider = provider->next;
  return provider;
}

bool entry_is_described(const struct entry *entry) {
  for (size_t k = 0; entry && k < MOST_SLOTS; k++)
    if (entry->providers[k])
      return true;
  return entry && (entry->traits || entry->others);
}

bool has_native_model(MlirStringRef name, const struct name_info *native,
                      const struct interface *interface) {
  if (native->models & interface->model)
    return true;
  // Upstream's interfaces have models of their own. For the others, a built-in
  // description says with `override` that its answer counts as MLIR's.
  if (native->origin != ORIGIN_CPP || interface->slot == NO_SLOT ||
      (interface->model & (MODEL_EFFECTS | MODEL_SPECULATABILITY)))
    return false;
  const struct provider *built_in =
      entry_provider(built_in_entry(name), interface);
  return built_in && built_in->overrides_native;
}

static void list_provider(const struct entry *entry,
                          const struct provider *provider,
                          OpfxProviderCallback callback, void *user) {
  OpfxProviderInfo info = {sizeof info,
                           entry->name,
                           {provider->interface},
                           provider->source,
                           provider->overrides_native};
  callback(&info, user);
}

void opfxContextForEachProvider(MlirContext context,
                                OpfxProviderCallback callback, void *userData) {
  struct registry *registry =
      callback && context_fits(context) ? registry_of(context) : NULL;
  if (!registry)
    return;
  registry->users++;
  for (size_t i = 0; i < registry->entries.count; i++) {
    const struct entry *entry = registry->entries.items[i];
    for (size_t k = 0; k < MOST_SLOTS; k++)
      if (entry->providers[k] && !entry->providers[k]->interface->is_private)
        list_provider(entry, entry->providers[k], callback, userData);
    for (const struct provider *p = entry->others; p; p = p->next)
      list_provider(entry, p, callback, userData);
  }
  registry->users--;
}

uint32_t opfxTraitsGet(MlirContext context, MlirStringRef opName) {
  const struct entry *entry =
      context_fits(context) ? registry_find(context, opName) : NULL;
  return entry ? entry->traits | entry->implied_traits : 0;
}
