#include "registry/resource.h"

#include "bridge/bridge.h"
#include "support/table.h"
#include "support/vector.h"

#include <pthread.h>

/// Never changes once its handle has been given out.
struct resource {
  MlirSideEffectResource handle;
  const struct resource *parent;
  MlirStringRef name;
  size_t depth;
  bool addressable;
  char storage[];
};

/// The lock guards the other two, and nothing that a query reads.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VECTOR(struct resource *) resources;
static struct table names;

static uint32_t hash_name(MlirStringRef name) {
  return hash_bytes(name.data, name.length);
}

static const struct resource *find(MlirStringRef name) {
  TABLE_EACH (&names, hash_name(name), i) {
    if (str_equal(resources.items[i]->name, name))
      return resources.items[i];
  }
  return NULL;
}

static const struct resource *named(MlirSideEffectResource resource) {
  return resource.ptr ? bridge_resource_data(resource) : NULL;
}

static bool agrees(const struct resource *old,
                   const struct resource_definition *definition,
                   struct text *why) {
  MlirStringRef parent = old->parent ? old->parent->name : STR("");
  if (old->addressable == definition->addressable &&
      str_equal(parent, definition->parent))
    return true;
  text_printf(why,
              "'%.*s' is already defined in this process, as `%s %.*s%s%.*s`",
              STR_ARG(old->name), old->addressable ? "resource" : "state",
              STR_ARG(old->name), parent.length ? " in " : "", STR_ARG(parent));
  return false;
}

bool resource_check(const struct resource_definition *definition,
                    struct text *why) {
  pthread_mutex_lock(&lock);
  const struct resource *old = find(definition->name);
  pthread_mutex_unlock(&lock);
  return !old || agrees(old, definition, why);
}

static const struct resource *
add(MlirStringRef name, const struct resource *parent, bool addressable) {
  struct resource *fresh = mem_calloc(1, sizeof *fresh + name.length + 1);
  if (!fresh)
    return NULL;
  memcpy(fresh->storage, name.data, name.length);
  fresh->name = (MlirStringRef){fresh->storage, name.length};
  fresh->parent = parent;
  fresh->depth = parent ? parent->depth + 1 : 0;
  fresh->addressable = addressable;
  fresh->handle = bridge_resource_create(fresh->name, fresh);
  if (fresh->handle.ptr && VECTOR_RESERVE(&resources, resources.count + 1) &&
      table_insert(&names, hash_name(name), (uint32_t)resources.count)) {
    resources.items[resources.count++] = fresh;
    return fresh;
  }
  bridge_resource_destroy(fresh->handle);
  mem_free(fresh);
  return NULL;
}

static void remove_last(void) {
  struct resource *last = resources.items[--resources.count];
  table_remove(&names, hash_name(last->name), (uint32_t)resources.count);
  bridge_resource_destroy(last->handle);
  mem_free(last);
}

static bool define(struct resource_definition *definition, struct text *why) {
  MlirStringRef name = definition->name;
  if (!name.data || !name.length) {
    text_printf(why, "the name of a resource is empty");
    return false;
  }
  const struct resource *resource = find(name);
  if (resource && !agrees(resource, definition, why))
    return false;
  if (!resource) {
    const struct resource *parent = find(definition->parent);
    if (definition->parent.length && !parent) {
      text_printf(why, "the parent of '%.*s', '%.*s', is no named resource",
                  STR_ARG(name), STR_ARG(definition->parent));
      return false;
    }
    if (parent && !parent->addressable && definition->addressable) {
      text_printf(why, "'%.*s' is in the state '%.*s', so it must be state too",
                  STR_ARG(name), STR_ARG(parent->name));
      return false;
    }
    resource = add(name, parent, definition->addressable);
  }
  if (!resource)
    text_printf(why, "out of memory");
  else
    definition->handle = resource->handle;
  return resource;
}

bool resources_define(struct resource_definition *definitions, size_t count,
                      struct text *why) {
  pthread_mutex_lock(&lock);
  size_t before = resources.count;
  bool defined = true;
  for (size_t i = 0; defined && i < count; i++)
    defined = define(&definitions[i], why);
  while (!defined && resources.count > before)
    remove_last();
  pthread_mutex_unlock(&lock);
  return defined;
}

bool resource_is_named(MlirSideEffectResource resource) {
  return named(resource);
}

bool resources_related(MlirSideEffectResource a, MlirSideEffectResource b) {
  if (a.ptr == b.ptr)
    return true;
  const struct resource *x = named(a), *y = named(b);
  if (!x || !y)
    return false;
  while (x->depth > y->depth)
    x = x->parent;
  while (y->depth > x->depth)
    y = y->parent;
  return x == y;
}

MlirSideEffectResource
opfxResourceGet(MlirStringRef name, MlirSideEffectResource parent,
                bool addressable, MlirStringCallback onError, void *userData) {
  // Every resource is within the default one already.
  if (parent.ptr == bridge_default_resource().ptr)
    parent.ptr = NULL;
  struct resource_definition definition = {
      name, opfxResourceGetName(parent), addressable, {NULL}};
  struct text why = {0};
  if (!resources_define(&definition, 1, &why) && onError)
    onError(text_get(&why), userData);
  text_free(&why);
  return definition.handle;
}

MlirSideEffectResource opfxResourceLookup(MlirStringRef name) {
  pthread_mutex_lock(&lock);
  const struct resource *resource = name.data ? find(name) : NULL;
  pthread_mutex_unlock(&lock);
  return resource ? resource->handle : (MlirSideEffectResource){NULL};
}

MlirStringRef opfxResourceGetName(MlirSideEffectResource resource) {
  return resource.ptr ? bridge_resource_name(resource) : STR("");
}

MlirSideEffectResource opfxResourceGetParent(MlirSideEffectResource resource) {
  const struct resource *known = named(resource);
  return known && known->parent ? known->parent->handle
                                : (MlirSideEffectResource){NULL};
}

bool opfxResourceIsAddressable(MlirSideEffectResource resource) {
  const struct resource *known = named(resource);
  return !known || known->addressable;
}

bool resource_is_hint(MlirSideEffectResource resource) {
  while (opfxResourceGetParent(resource).ptr)
    resource = opfxResourceGetParent(resource);
  return str_equal(opfxResourceGetName(resource), STR("opfx.hints"));
}
