// Calling the method of one provider of a built-in interface, inside a frame
// that the caller has begun. Junk fails the frame and never reaches the sink.

#ifndef OPFX_REGISTRY_ASK_H
#define OPFX_REGISTRY_ASK_H

#include "registry/query.h"

void ask_effects(struct frame *frame, effect_sink sink, void *user);

MlirSpeculatability ask_speculatability(struct frame *frame);

/// `callback` gets a struct of this library's size, with a resource. The access
/// may leave operands unmentioned.
void ask_access(struct frame *frame, OpfxAccessCallback callback, void *user);

void ask_aliases(struct frame *frame, OpfxAliasCallback callback, void *user);

/// Leaves `*sync` alone if the provider reports nothing.
void ask_sync(struct frame *frame, OpfxSync *sync);

#endif
