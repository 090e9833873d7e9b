// The symbols that a run can see, and what calling each function does.
//
// A function is summarised after the functions that it calls. Only the bodies
// inside the run's root are read, since other threads may be at work on those
// beside it.

#ifndef OPFX_ANALYSIS_CALLS_PROGRAM_H
#define OPFX_ANALYSIS_CALLS_PROGRAM_H

#include "analysis/memory/effects.h"
#include "mlir-c/Opfx/Function.h"
#include "mlir-c/Opfx/Global.h"

/// Sets of parameters are bits. Nothing is known of later parameters.
enum { MOST_PARAMETERS = 64 };

/// What a function does to one thing, in terms that its callers know.
struct summary_effect {
  /// BUFFER_ARGUMENT with a parameter, BUFFER_GLOBAL with a symbol, or a kind
  /// of buffer as a whole.
  enum buffer_kind kind;
  uint32_t index;
  MlirSideEffectResource resource;
  uint8_t does;
};

/// What a call does.
struct summary {
  const struct summary_effect *effects;
  uint32_t count;
  /// `does` bits other than those of the effects.
  uint16_t does;
  /// The parameters that nothing refers to once it has returned, but for the
  /// one that its one result may be said to be a view of.
  uint64_t uncaptured;
  uint32_t returned;
  /// Its one result is an allocation that nothing else refers to.
  bool returns_new;
};

struct symbol {
  MlirOperation op, table;
  MlirStringRef name;
  /// Its size is zero unless the symbol is a global.
  OpfxGlobal global;

  // The rest is of a function.

  bool is_function, is_convergent, returns_twice;
  /// It has a body that the passes work on by itself; and that is the body that
  /// its calls run.
  bool has_body, runs_its_body;
  uint32_t promises;
  uint64_t readonly, nocapture;
  bool has_summary;
  /// Its body was too much for a summary, and may order memory.
  bool synchronises;
  struct summary summary;
  /// For the search for cycles of calls: when it was reached, from 1; and the
  /// earliest that it leads back to, or NONE once it is finished.
  uint32_t order, earliest;
};

/// How far the definitions of a symbol table have been read.
struct table_scan {
  MlirOperation table, next;
};

struct program {
  MlirOperation root;
  VECTOR(struct symbol) symbols;
  VECTOR(struct table_scan) scans;
  struct table names, ops, tables;
  struct arena arena;
  uint32_t visits;
};

static inline struct symbol *symbol_at(const struct program *program,
                                       uint32_t symbol) {
  return &program->symbols.items[symbol];
}

/// Lists the symbols of the root, if it is a symbol table, and of the tables
/// directly in those. False, with an error emitted, on failure. Close it either
/// way.
bool program_open(struct program *program, MlirOperation root);
void program_close(struct program *program);

/// The symbol that a reference in `op` names, or NONE. With `derived`, in which
/// it notes a failure, it also looks for a global outside the root.
uint32_t program_find(struct program *program, MlirOperation op,
                      MlirAttribute reference, struct derived *derived);

bool program_has_body(const struct program *program, MlirOperation op);

/// What changes functions as they are visited.
struct improver {
  /// `s` is a current snapshot of the function. Sets `*is_current` to whether
  /// it is so afterwards.
  enum pass_outcome (*improve)(struct improver *improver, struct snapshot *s,
                               bool *is_current);
  /// Whether the functions of a cycle are improved until none changes.
  bool repeats;
};

/// Improves and summarises a function with a body, and before it all that it
/// calls, unless that has been done. `improver` may be null, and `s` is room to
/// work in. False, with an error emitted, on failure.
bool program_visit(struct program *program, uint32_t function,
                   struct snapshot *s, struct improver *improver);

/// Sets the summary of the function that `s` is a snapshot of, and `*changed`
/// if it differs from the last. False if memory ran out.
bool summarise_function(struct program *program, uint32_t function,
                        const struct snapshot *s, bool is_recursive,
                        bool *changed);

#endif
