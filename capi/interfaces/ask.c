#include "interfaces/ask.h"

#include "interfaces/effects.h"
#include "interfaces/layout.h"
#include "registry/state.h"
#include "support/sized.h"

struct describers describers_of(MlirOperation op) {
  const struct entry *entry = entry_of(op);
  if (entry)
    return describers_with(entry);
  const struct entry *built_in =
      built_in_entry(mlirIdentifierStr(mlirOperationGetName(op)));
  struct name_info native =
      built_in ? bridge_op_info(op) : (struct name_info){0};
  bool applies = native.origin == ORIGIN_CPP && !native.is_opaque;
  return (struct describers){NULL, applies ? built_in : NULL, native.models};
}

uint32_t traits_of(MlirOperation op, const struct describers *by) {
  struct name_info native = bridge_op_info(op);
  uint32_t traits = native.traits | (by->built_in ? by->built_in->traits : 0);
  if (by->user && by->user->was_ever_described)
    return traits | by->user->traits | by->user->implied_traits;
  // Nothing says what the regions of an opaque op may take from outside.
  if (native.is_opaque)
    return traits | OpfxTraitIsolated;
  bool is_registered =
      native.origin == ORIGIN_CPP || native.origin == ORIGIN_IRDL;
  return is_registered ? traits
                       : traits | OpfxTraitTerminator | OpfxTraitIsolated;
}

const char *read_part(const struct descriptor *descriptor, const void *given,
                      struct any_part *copy, struct text *scratch) {
  const OpfxLayout *layout = &descriptor->layout;
  size_t least = descriptor->first_size ? descriptor->first_size : layout->size;
  switch (sized_read(copy, layout->size, least, given)) {
  case SIZED_MALFORMED:
    text_printf(scratch, "an %s that is null or whose size is not sizeof(%s)",
                layout->name, layout->name);
    break;
  case SIZED_NEWER:
    text_printf(scratch, "an %s that needs a newer opfx", layout->name);
    break;
  case SIZED_READ:
    if (layout_arrays_are_sound(layout, copy))
      return NULL;
    text_printf(scratch,
                "an %s with a count out of range, or a null array or string",
                layout->name);
  }
  return text_get(scratch).data;
}

struct checking {
  const struct descriptor *descriptor;
  struct frame *frame;
  part_sink sink;
  void *user;
  bool has_part;
};

ANY_ANSWER_TYPE static void check_part(const void *given, void *user) {
  struct checking *c = user;
  const struct descriptor *descriptor = c->descriptor;
  MlirOperation op = c->frame->op;
  struct any_part part;
  struct text scratch = {0};
  const char *fault = read_part(descriptor, given, &part, &scratch);
  if (!fault && c->has_part)
    fault = descriptor->two_parts;
  // A stand-in has no regions or successors; its answer is checked when
  // replayed.
  if (!fault && !c->frame->is_recording)
    fault = layout_misfit(&descriptor->layout, &part, op);
  if (!fault && !c->frame->is_recording && descriptor->check)
    fault = descriptor->check(op, &part);
  c->has_part = true;
  if (!fault) {
    c->sink(&part, c->user);
    return;
  }
  frame_fail(c->frame, "it reported %s", fault);
  text_free(&scratch);
}

static void check_trusted_part(const void *part, void *user) {
  const struct checking *c = user;
  const char *fault = c->descriptor->check(c->frame->op, (void *)part);
  if (fault)
    frame_fail(c->frame, "it reported %s", fault);
  else
    c->sink(part, c->user);
}

ANY_ANSWER_TYPE void ask_in_frame(struct frame *frame, part_sink sink,
                                  void *user) {
  const struct provider *provider = frame->provider;
  const struct descriptor *descriptor = descriptors[provider->interface->slot];
  answer_method method = (answer_method)provider->methods[0];
  if (provider->is_internal &&
      (descriptor->ask || (provider->is_trusted && !descriptor->check)))
    method(frame->op, sink, user, provider->user_data);
  else if (descriptor->ask)
    descriptor->ask(frame, sink, user);
  else
    method(frame->op, provider->is_trusted ? check_trusted_part : check_part,
           &(struct checking){descriptor, frame, sink, user},
           provider->user_data);
}

enum answer ask_provider(MlirOperation op, const struct entry *entry,
                         const struct provider *provider, part_sink sink,
                         void *user) {
  if (!provider)
    return ANSWER_ABSENT;
  struct frame frame;
  if (frame_begin(&frame, op, entry, provider))
    ask_in_frame(&frame, sink, user);
  return frame_end(&frame);
}

enum answer ask_in_order(MlirOperation op, const struct describers *by,
                         enum slot slot, part_sink sink, void *user) {
  enum answer answer =
      ask_describer(op, by, by->user, user_provider(by, slot), sink, user);
  if (answer == ANSWER_ABSENT)
    answer = ask_describer(op, by, by->built_in, built_in_provider(by, slot),
                           sink, user);
  return answer == ANSWER_ABSENT && descriptors[slot]->native
             ? descriptors[slot]->native(op, sink, user)
             : answer;
}

static void copy_part(const void *part, void *copy) {
  memcpy(copy, part, *(const size_t *)part);
}

enum answer ask_one(MlirOperation op, const struct describers *by,
                    enum slot slot, void *part) {
  *(size_t *)part = 0;
  enum answer answer = ask(op, by, slot, copy_part, part);
  if (answer != ANSWER_KNOWN || !*(size_t *)part)
    memset(part, 0, descriptors[slot]->layout.size);
  return answer;
}

static MlirWalkResult announce(MlirOperation op, void *unused) {
  const struct entry *entry = entry_of(op);
  if (!entry)
    return MlirWalkResultAdvance;
  // A symbol is asked only what it defines.
  bool is_symbol = is_hidden_symbol(op, entry);
  for (size_t slot = 0; slot < SLOT_COUNT; slot++) {
    const struct provider *provider = entry->providers[slot];
    if (provider && provider->start &&
        (!is_symbol || provider->interface->implied_traits & OpfxTraitSymbol))
      provider->start(op, provider->user_data);
  }
  return MlirWalkResultAdvance;
}

void announce_questions(MlirOperation root) {
  const struct registry *registry = registry_of(mlirOperationGetContext(root));
  if (registry && registry->deferred_providers)
    mlirOperationWalk(root, announce, NULL, MlirWalkPreOrder);
}

enum answer fail_for_memory(MlirOperation op) {
  emit_error(mlirOperationGetLocation(op), "out of memory");
  return ANSWER_FAILED;
}

bool may_query(MlirOperation op) {
  return op.ptr && context_fits(mlirOperationGetContext(op));
}

struct delivery {
  OpfxAnswerCallback callback;
  void *user;
};

ANY_ANSWER_TYPE static void deliver(const void *part, void *user) {
  const struct delivery *to = user;
  to->callback(part, to->user);
}

OpfxOutcome opfxInterfaceQuery(OpfxInterface iface, MlirOperation op,
                               OpfxAnswerCallback callback, void *userData) {
  if (!callback || !may_query(op))
    return OpfxOutcomeFailed;
  if (!opfxInterfaceGetLayout(iface)) {
    emit_error(mlirOperationGetLocation(op),
               "opfxInterfaceQuery cannot ask the interface '%.*s'",
               STR_ARG(opfxInterfaceGetName(iface)));
    return OpfxOutcomeFailed;
  }
  struct describers by = describers_of(op);
  return outcome_of(ask(op, &by, descriptor_of(iface.ptr)->interface.slot,
                        deliver, &(struct delivery){callback, userData}));
}

bool opfxOperationHasInterface(MlirOperation op, OpfxInterface iface) {
  const struct interface *interface = iface.ptr;
  if (!op.ptr || !interface)
    return false;
  struct describers by = describers_of(op);
  const struct descriptor *descriptor = descriptor_of(interface);
  if (entry_provider(by.user, interface))
    return true;
  struct name_info native = bridge_op_info(op);
  return descriptor &&
         ((native.models & interface->model) ||
          (by.user && descriptor == &effects_interface &&
           entry_has_effects(by.user)) ||
          (!descriptor->ask && built_in_provider(&by, interface->slot)));
}
