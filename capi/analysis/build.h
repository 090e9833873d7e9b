// The phases of taking a snapshot, in order. Each is false if memory ran out.

#ifndef OPFX_ANALYSIS_BUILD_H
#define OPFX_ANALYSIS_BUILD_H

#include "analysis/memory/address.h"
#include "mlir-c/Opfx/Access.h"
#include "mlir-c/Opfx/Constraints.h"

/// A global whose definition has been seen.
struct global {
  MlirOperation table;
  MlirStringRef name;
  uint32_t buffer;
};

/// How far the definitions of a symbol table have been read.
struct table_scan {
  MlirOperation table, next;
};

/// What is needed only while a snapshot is being taken.
struct builder {
  struct snapshot *s;
  bool detailed, provider_failed;
  struct table names, resources, forms, families, slots, global_names, tables;
  VECTOR(struct global) globals;
  VECTOR(struct table_scan) scans;
  /// The last described access whose attributes were read, by op name.
  struct attribute_memo {
    MlirOperation op;
    uint64_t ignored;
    MlirAttribute attributes;
  } attribute_memos[16];
};

/// Numbers the ops, blocks, regions and values.
bool build_structure(struct builder *b, MlirOperation root);

/// Asks about every op, and records its operands, effects, views and escapes.
bool build_answers(struct builder *b);

/// Works out what each op does with its nested ops, and which loops must run.
bool build_summaries(struct snapshot *s);

bool build_indexes(struct snapshot *s);
bool build_reach(struct snapshot *s);

// For build_structure.

/// Appends the blocks of a region that has several, with their edges and
/// dominance, and none of their ops.
bool build_control_flow(struct snapshot *s, MlirRegion handle, uint32_t region);

// For build_answers.

/// The number of a value, which is added if it is from outside; NONE if memory
/// ran out.
uint32_t number_value(struct snapshot *s, MlirValue value);

/// Asks the op an interface with one part, as ask_one does. False if there is
/// no such part.
bool builder_ask(struct builder *b, uint32_t op, enum slot slot, void *part);

/// Settles how control enters the regions of `op`, once its own doing is known.
void classify_regions(struct builder *b, uint32_t op,
                      const OpfxConstraints *constraints);

/// These three give a buffer, or NONE if memory ran out.
uint32_t buffer_of_value(struct snapshot *s, uint32_t value);
uint32_t buffer_of_symbol(struct builder *b, uint32_t op, MlirAttribute symbol);
uint32_t buffer_allocate(struct snapshot *s, uint32_t result);

/// Asks whether `op` is a function, and if so gives its parameters their
/// buffers.
bool note_function(struct builder *b, uint32_t op);

/// Notes that `op` uses `value`: harmlessly, or in a way that lets it escape.
void buffer_note_use(struct snapshot *s, uint32_t op, uint32_t value,
                     bool harmless);

/// The attributes that are part of an access's address; null for none.
MlirAttribute address_attributes(struct builder *b, uint32_t op,
                                 const OpfxAccess *access);

/// Makes `effect` an exact access of `data` at the `count` operands whose
/// positions are `indices`, after the affine `map` if that is not null.
bool address_add(struct builder *b, struct effect *effect, uint32_t data,
                 const intptr_t *indices, size_t count, MlirAttribute map,
                 MlirAttribute attributes);

#endif
