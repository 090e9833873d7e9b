// Reference-counted tokens, values and groups: unavailable at first, and then
// available or in error for good.
//
// Every function is thread-safe, and needs a reference to last through the
// call. None takes a lock to complete a value or to await one that is ready.

#ifndef OPFX_ASYNC_VALUE_H
#define OPFX_ASYNC_VALUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum async_state { ASYNC_UNAVAILABLE, ASYNC_AVAILABLE, ASYNC_ERROR };

/// A token is a value without storage. A group is a token that its members
/// complete.
struct async_value;

/// Has two references, one of which is for async_complete. Null if memory ran
/// out.
struct async_value *async_token_create(void);

/// A token with `size` zeroed bytes, aligned for any type of that size.
/// `destroy`, which may be null, gets them when the last reference goes.
struct async_value *async_value_create(size_t size,
                                       void (*destroy)(void *storage));

/// As async_value_create, with the alignment given: a power of two.
struct async_value *async_value_create_aligned(size_t size, size_t alignment,
                                               void (*destroy)(void *storage));

/// A group that completes when `size` members have. Has one reference.
struct async_value *async_group_create(int64_t size);

/// Makes `member` one of the group's, and returns its rank, from zero. The
/// group lives until the member completes. If memory ran out, waits for that
/// here.
int64_t async_group_add(struct async_value *group, struct async_value *member);

/// Whether a member has failed, even if others are still to complete.
bool async_group_has_error(struct async_value *group);

void async_retain(struct async_value *value, int64_t count);
void async_release(struct async_value *value, int64_t count);

void *async_storage(struct async_value *value);
enum async_state async_state(struct async_value *value);

/// Sets the final state, wakes blocked threads, runs the continuations in the
/// order of their registration, and then drops one reference. If the state is
/// final already, does none of that and returns false.
bool async_complete(struct async_value *value, enum async_state state);

/// Runs `resume(argument)` once the value is complete: now if it is, or else on
/// the thread that completes it. If memory ran out, waits for that here.
///
/// Continuations nest only so deep on one thread. Past that, one that is due
/// runs as soon as the innermost returns or blocks.
void async_then(struct async_value *value, void (*resume)(void *argument),
                void *argument);

/// Blocks until the value is complete or the deadline (see clock.h) has passed.
enum async_state async_wait(struct async_value *value, int64_t deadline);

#endif
