// Memory for tokens and small values. Each thread keeps a few freed blocks,
// since malloc and free would be half of the cost of a value.

#ifndef OPFX_ASYNC_BLOCK_H
#define OPFX_ASYNC_BLOCK_H

enum { BLOCK_SIZE = 96 };

/// Aligned as by malloc; null if memory ran out.
void *block_alloc(void);

/// From any thread.
void block_free(void *block);

#endif
