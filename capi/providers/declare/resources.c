// `resource` and `state` statements, and the uses of their names.

#include "providers/declare/parser.h"

#define RESOURCE_HINT                                                          \
  "write 'resource NAME' or 'state NAME', then 'in PARENT' if it has one"

bool at_resource_statement(const struct parser *p) {
  return token_is(p->lexer.token, "resource") ||
         token_is(p->lexer.token, "state");
}

static uint32_t index_of(const struct parser *p, MlirStringRef name) {
  if (!name.length || !p->resources.count)
    return TABLE_NONE;
  TABLE_EACH (&p->resource_index, hash_bytes(name.data, name.length), i)
    if (str_equal(p->resources.items[i].name, name))
      return i;
  return TABLE_NONE;
}

const struct parsed_resource *find_own_resource(const struct parser *p,
                                                MlirStringRef name) {
  uint32_t index = index_of(p, name);
  return index == TABLE_NONE ? NULL : &p->resources.items[index];
}

static bool parse_name(struct parser *p, MlirStringRef *name) {
  if (p->lexer.token.kind != TOKEN_WORD)
    return parser_expected(p, "the name of a resource", RESOURCE_HINT);
  *name = lexer_take(&p->lexer).text;
  return true;
}

bool parse_resource_statement(struct parser *p) {
  struct parsed_resource resource = {
      .addressable = token_is(lexer_take(&p->lexer), "resource"),
      .line_number = p->line_number};
  if (!parse_name(p, &resource.name))
    return false;
  // The name counts even after a mistake, so that its uses give no more.
  bool ok = (!parser_accept_word(p, "in") || parse_name(p, &resource.parent)) &&
            (p->lexer.token.kind == TOKEN_END ||
             parser_expected(p, "the end of the line", RESOURCE_HINT));

  const struct parsed_resource *earlier = find_own_resource(p, resource.name);
  if (earlier)
    return ok &&
           ((earlier->addressable == resource.addressable &&
             str_equal(earlier->parent, resource.parent)) ||
            source_mistake(p->source, resource.name,
                           "'%.*s' is defined in another way on line %u\n"
                           "one name is one resource, so rename one of them",
                           WORD_ARG(resource.name), earlier->line_number));
  resource.cell = PARSER_NEW(p, MlirSideEffectResource);
  if (!resource.cell || !VECTOR_PUSH(&p->resources, resource) ||
      !table_insert(&p->resource_index,
                    hash_bytes(resource.name.data, resource.name.length),
                    (uint32_t)p->resources.count - 1))
    return source_out_of_memory(p->source);
  return ok;
}

bool find_resource(struct parser *p, MlirStringRef name,
                   struct resource_use *use) {
  const struct parsed_resource *own = find_own_resource(p, name);
  if (own) {
    *use = (struct resource_use){own->cell, own->addressable};
    return true;
  }
  MlirSideEffectResource handle = opfxResourceLookup(name);
  MlirSideEffectResource *cell =
      handle.ptr ? PARSER_NEW(p, MlirSideEffectResource) : NULL;
  if (!cell)
    return false;
  *cell = handle;
  *use = (struct resource_use){cell, opfxResourceIsAddressable(handle)};
  return true;
}

void offer_resources(const struct parser *p, struct nearest *nearest) {
  for (size_t i = 0; i < p->resources.count && i < SUGGESTION_LIMIT; i++)
    nearest_offer(nearest, p->resources.items[i].name);
}

bool unknown_resource(struct parser *p, MlirStringRef name) {
  struct nearest nearest = {.word = name};
  if (!source_is_hopeless(p->source))
    offer_resources(p, &nearest);
  if (nearest_is_close(&nearest))
    return source_mistake(p->source, name,
                          "unknown resource '%.*s'\ndid you mean '%.*s'?",
                          WORD_ARG(name), WORD_ARG(nearest.best));
  return source_mistake(p->source, name,
                        "unknown resource '%.*s'\n"
                        "define it with a line 'resource %.*s'",
                        WORD_ARG(name), WORD_ARG(name));
}

static struct resource_definition
definition_of(const struct parsed_resource *resource) {
  return (struct resource_definition){.name = resource->name,
                                      .parent = resource->parent,
                                      .addressable = resource->addressable};
}

static bool check_resource(struct parser *p,
                           const struct parsed_resource *resource) {
  struct resource_use parent = {.addressable = true};
  if (resource->parent.length && !find_resource(p, resource->parent, &parent))
    return unknown_resource(p, resource->parent);
  if (resource->addressable && !parent.addressable)
    return source_mistake(p->source, resource->parent,
                          "a resource cannot be in '%.*s', which is state\n"
                          "no value points into state, so write 'state %.*s'",
                          WORD_ARG(resource->parent), WORD_ARG(resource->name));
  struct resource_definition definition = definition_of(resource);
  struct text why = {0};
  bool ok = resource_check(&definition, &why) ||
            source_mistake(p->source, resource->name,
                           "%.*s\none name is one resource in a process, so "
                           "define it in the same way or rename it",
                           STR_ARG(text_get(&why)));
  text_free(&why);
  return ok;
}

static void report_cycle(struct parser *p, uint32_t start) {
  enum { MOST_NAMES = 8 };
  const struct parsed_resource *all = p->resources.items;
  struct text chain = {0};
  uint32_t at = start;
  for (int i = 0; i < MOST_NAMES && (!i || at != start); i++) {
    text_printf(&chain, "%.*s in ", WORD_ARG(all[at].name));
    at = all[at].parent_index;
  }
  source_mistake(p->source, all[start].parent,
                 "a cycle of resources: %.*s%s%.*s\n"
                 "a resource cannot be inside itself, so remove one 'in'",
                 STR_ARG(text_get(&chain)), at == start ? "" : "... in ",
                 WORD_ARG(all[start].name));
  text_free(&chain);
}

void link_resources(struct parser *p) {
  struct parsed_resource *all = p->resources.items;
  size_t count = p->resources.count;
  if (!VECTOR_RESERVE(&p->resource_order, count))
    source_out_of_memory(p->source);
  if (p->source->out_of_memory)
    return;
  for (size_t i = 0; i < count; i++) {
    all[i].parent_index = index_of(p, all[i].parent);
    check_resource(p, &all[i]);
  }
  // Each walk goes up to a resource that some walk has reached, then lists its
  // own path from the top down.
  for (uint32_t i = 0; i < count; i++) {
    size_t length = 0;
    uint32_t at = i;
    for (; at != TABLE_NONE && !all[at].walk; at = all[at].parent_index) {
      all[at].walk = i + 1;
      length++;
    }
    if (at != TABLE_NONE && all[at].walk == i + 1)
      report_cycle(p, at);
    size_t start = p->resource_order.count;
    p->resource_order.count += length;
    for (at = i; length; at = all[at].parent_index)
      p->resource_order.items[start + --length] = at;
  }
}

bool define_resources(struct parser *p, struct text *why) {
  const struct parsed_resource *all = p->resources.items;
  const uint32_t *order = p->resource_order.items;
  size_t count = p->resource_order.count;
  struct resource_definition *definitions =
      ARENA_NEW(&p->scratch, struct resource_definition, count);
  if (!definitions) {
    text_add(why, STR("out of memory"));
    return false;
  }
  for (size_t i = 0; i < count; i++)
    definitions[i] = definition_of(&all[order[i]]);
  if (!resources_define(definitions, count, why))
    return false;
  for (size_t i = 0; i < count; i++)
    *all[order[i]].cell = definitions[i].handle;
  return true;
}
