#include "report/lowering.h"

#include "interfaces/conventions.h"
#include "mlir-c/Opfx/IR.h"
#include "mlir/standalone.h"
#include "report/shapes.h"

/// After so many uses of an op have failed alone, its other uses are not tried.
/// The first limit is for an op of which none has lowered.
enum { MOST_FIRST_FAILURES = 3, MOST_FAILURES = 8 };

struct name_record {
  uint32_t failures;
  bool has_lowered;
};

struct lowerer {
  struct probes *p;
  struct report *r;
  lowering_sink sink;
  void *user;
  /// Of the table that the probes at hand are from.
  struct symbols symbols;
  /// By name of the probes' snapshot.
  struct name_record *names;
  /// Whether the lowering has taken any module.
  bool is_working;
  /// Whether all globals of the table go along, and whether that was tried.
  bool packs_globals, has_tried_globals;
  /// What the last attempt wrote, or the error in that.
  struct text output;
  action_list actions;
};

//===----------------------------------------------------------------------===//
// The module
//===----------------------------------------------------------------------===//

struct packing {
  struct lowerer *w;
  MlirBlock body;
  /// By symbol.
  bool *is_packed;
};

static void pack_symbol(MlirStringRef name, void *user) {
  struct packing *k = user;
  uint32_t symbol = symbols_find(&k->w->symbols, name);
  if (symbol == NONE || k->is_packed[symbol])
    return;
  k->is_packed[symbol] = true;
  MlirOperation op = k->w->symbols.ops.items[symbol];
  MlirOperation copy = mlirOperationClone(op);
  // A global that uses a value of the module cannot stand without it.
  uint32_t number = snapshot_find_op(&k->w->p->s, op);
  if (looks_like_function(op))
    drop_body(copy);
  if (mlirOperationGetNumOperands(op) ||
      (number != NONE && !is_closed(&k->w->p->s, number)))
    mlirOperationDestroy(copy);
  else
    mlirBlockAppendOwnedOperation(k->body, copy);
}

static MlirWalkResult pack_references(MlirOperation op, void *user) {
  each_reference(op, pack_symbol, user);
  return MlirWalkResultAdvance;
}

/// Prints the probes' functions, and the symbols that they need. Even if there
/// are none, `probes.first` is one, and gives the module's attributes.
static bool print_module(struct lowerer *w, struct span probes,
                         struct text *text) {
  const struct probe *all = w->p->list.items;
  MlirModule module =
      make_module_like(op_at(&w->p->s, all[probes.first].op)->handle);
  struct packing k = {w, mlirModuleGetBody(module),
                      mem_calloc(w->symbols.ops.count + 1, sizeof(bool))};
  SPAN_EACH (probes, i)
    if (all[i].function.ptr)
      mlirBlockAppendOwnedOperation(k.body,
                                    mlirOperationClone(all[i].function));
  for (size_t i = 0;
       k.is_packed && w->packs_globals && i < w->symbols.ops.count; i++)
    if (looks_like_global(w->symbols.ops.items[i]))
      pack_symbol(symbol_name_of(w->symbols.ops.items[i]), &k);
  for (MlirOperation op = mlirBlockGetFirstOperation(k.body);
       op.ptr && k.is_packed; op = mlirOperationGetNextInBlock(op))
    mlirOperationWalk(op, pack_references, &k, MlirWalkPreOrder);
  MlirOpPrintingFlags flags = mlirOpPrintingFlagsCreate();
  mlirOpPrintingFlagsPrintGenericOpForm(flags);
  bool printed = mlirLogicalResultIsSuccess(opfxOperationPrint(
      mlirModuleGetOperation(module), flags, text_sink, text));
  text_add(text, STR("\n"));
  mlirOpPrintingFlagsDestroy(flags);
  mlirModuleDestroy(module);
  printed &= report_has(w->r, k.is_packed && !text->failed);
  mem_free(k.is_packed);
  return printed;
}

//===----------------------------------------------------------------------===//
// One attempt
//===----------------------------------------------------------------------===//

/// Null, with the reason in `output`, if the text is no valid IR.
static MlirModule read_output(struct lowerer *w) {
  MlirContext context = mlirOperationGetContext(w->r->root);
  struct muting muting;
  mute_diagnostics(w->r, &muting);
  MlirModule module =
      opfxModuleCreateParse(context, text_get(&w->output), STR("<lowered>"));
  if (module.ptr && !mlirOperationVerify(mlirModuleGetOperation(module))) {
    mlirModuleDestroy(module);
    module.ptr = NULL;
  }
  unmute_diagnostics(w->r, &muting);
  w->output.length = 0;
  if (!module.ptr)
    text_printf(&w->output, "its output cannot be read: %.*s",
                STR_ARG(text_get(&muting.error)));
  text_free(&muting.error);
  return module;
}

static OpfxLoweringOutcome attempt(struct lowerer *w, struct span probes,
                                   MlirModule *module) {
  struct text input = {0};
  const OpfxReportOptions *options = &w->r->options;
  w->output.length = 0;
  bool printed = print_module(w, probes, &input);
  OpfxLoweringOutcome outcome =
      printed ? options->lowering(text_get(&input), text_sink, &w->output,
                                  options->loweringData)
              : OpfxLoweringOutcomeFailed;
  text_free(&input);
  if (!printed || !report_has(w->r, !w->output.failed))
    return OpfxLoweringOutcomeFailed;
  if (outcome == OpfxLoweringOutcomeRefused)
    return outcome;
  if (outcome != OpfxLoweringOutcomeLowered) {
    emit_error(mlirOperationGetLocation(w->r->root),
               "the lowering failed: %.*s", STR_ARG(text_get(&w->output)));
    return OpfxLoweringOutcomeFailed;
  }
  *module = read_output(w);
  return module->ptr ? outcome
         : report_has(w->r, !w->output.failed) && !w->r->out_of_memory
             ? OpfxLoweringOutcomeRefused
             : OpfxLoweringOutcomeFailed;
}

/// A lowering that refuses everything must not be taken to refuse each op.
/// Leaves the message of the last refusal in `output`.
static bool works_on_empty_module(struct lowerer *w, uint32_t probe) {
  if (w->is_working)
    return true;
  MlirModule module;
  struct text refusal = w->output;
  w->output = (struct text){0};
  OpfxLoweringOutcome outcome =
      attempt(w, (struct span){probe, probe}, &module);
  w->is_working = outcome == OpfxLoweringOutcomeLowered;
  if (w->is_working)
    mlirModuleDestroy(module);
  else if (outcome == OpfxLoweringOutcomeRefused)
    emit_error(mlirOperationGetLocation(w->r->root),
               "the lowering fails even on an empty module: %.*s",
               STR_ARG(text_get(&w->output)));
  text_free(&w->output);
  w->output = refusal;
  return w->is_working;
}

/// A lowering may look up a global that no attribute names, such as the table
/// of a type. So after a refusal they all go along, if they lower.
static OpfxLoweringOutcome attempt_with_globals(struct lowerer *w,
                                                struct span probes,
                                                MlirModule *module) {
  OpfxLoweringOutcome outcome = attempt(w, probes, module);
  if (outcome != OpfxLoweringOutcomeRefused || w->has_tried_globals ||
      !w->symbols.ops.count)
    return outcome;
  w->has_tried_globals = w->packs_globals = true;
  outcome = attempt(w, (struct span){probes.first, probes.first}, module);
  w->packs_globals = outcome == OpfxLoweringOutcomeLowered;
  if (w->packs_globals)
    mlirModuleDestroy(*module);
  return outcome == OpfxLoweringOutcomeFailed ? outcome
                                              : attempt(w, probes, module);
}

static struct name_record *record_of(const struct lowerer *w, uint32_t probe) {
  return &w->names[op_at(&w->p->s, w->p->list.items[probe].op)->name];
}

static bool deliver_one(struct lowerer *w, struct lowered *l, uint32_t number) {
  const struct probe *probe = &w->p->list.items[number];
  struct lowering_result result = {probe, .lowered = &l->s};
  uint32_t symbol = symbols_find(&l->symbols, symbol_name_of(probe->function));
  uint32_t function =
      symbol == NONE ? NONE
                     : snapshot_find_op(&l->s, l->symbols.ops.items[symbol]);
  result.obstacle =
      function == NONE || op_at(&l->s, function)->end == function + 1
          ? "the lowering drops or renames its function"
      : !(op_at(&l->s, function)->flags & OP_FUNCTION)
          ? "its function lowers to an op that is not known to be one"
          : find_actions(l, probe, function, &w->actions);
  result.actions = w->actions.items;
  result.action_count = result.obstacle ? 0 : w->actions.count;
  w->is_working = record_of(w, number)->has_lowered = true;
  return !w->r->out_of_memory && snapshot_is_sound(&l->s) &&
         w->sink(&result, w->user);
}

static bool deliver(struct lowerer *w, struct span probes, MlirModule module) {
  MlirOperation root = mlirModuleGetOperation(module);
  struct lowered l = {w->r};
  bool going = snapshot_take(&l.s, root, SNAPSHOT_DETAILED);
  if (going) {
    l.provenances = mem_calloc(l.s.values.count + 1, sizeof *l.provenances);
    going = report_has(w->r, l.provenances && symbols_list(&l.symbols, root));
  }
  SPAN_EACH (probes, i)
    going =
        going && (!w->p->list.items[i].function.ptr || deliver_one(w, &l, i));
  mem_free(l.provenances);
  symbols_free(&l.symbols);
  snapshot_free(&l.s);
  mlirModuleDestroy(module);
  return going;
}

//===----------------------------------------------------------------------===//
// Halving
//===----------------------------------------------------------------------===//

static bool give_up(struct lowerer *w, struct span probes, const char *obstacle,
                    MlirStringRef message) {
  SPAN_EACH (probes, i)
    if (w->p->list.items[i].function.ptr &&
        !w->sink(
            &(struct lowering_result){&w->p->list.items[i], obstacle, message},
            w->user))
      return false;
  return true;
}

/// Where to halve the probes: between two op names if possible.
static uint32_t middle_of(const struct lowerer *w, struct span probes) {
  uint32_t middle = probes.first + span_size(probes) / 2;
  for (uint32_t away = 0; away <= span_size(probes) / 2; away++)
    for (int side = 0; side < 2; side++) {
      uint32_t at = side ? middle + away : middle - away;
      if (at > probes.first && at < probes.end &&
          record_of(w, at - 1) != record_of(w, at))
        return at;
    }
  return middle;
}

// NOLINTNEXTLINE(misc-no-recursion): each call has fewer probes.
static bool lower(struct lowerer *w, struct span probes) {
  const struct probe *all = w->p->list.items;
  if (is_interrupted(&w->p->s))
    return false;
  while (span_size(probes) && !all[probes.first].function.ptr)
    probes.first++;
  while (span_size(probes) && !all[probes.end - 1].function.ptr)
    probes.end--;
  if (!span_size(probes))
    return true;
  struct name_record *record = record_of(w, probes.first);
  if (record == record_of(w, probes.end - 1) &&
      record->failures >=
          (record->has_lowered ? MOST_FAILURES : MOST_FIRST_FAILURES))
    return give_up(w, probes, "it is not tried, since other uses do not lower",
                   STR(""));
  MlirModule module;
  OpfxLoweringOutcome outcome = attempt_with_globals(w, probes, &module);
  if (outcome != OpfxLoweringOutcomeRefused)
    return outcome == OpfxLoweringOutcomeLowered && deliver(w, probes, module);
  if (!works_on_empty_module(w, probes.first))
    return false;
  if (span_size(probes) == 1) {
    record->failures++;
    return give_up(w, probes, "it does not lower", text_get(&w->output));
  }
  uint32_t middle = middle_of(w, probes);
  return lower(w, (struct span){probes.first, middle}) &&
         lower(w, (struct span){middle, probes.end});
}

bool lower_probes(struct probes *p, lowering_sink sink, void *user) {
  struct lowerer w = {p, p->r, sink, user};
  w.names = ARENA_NEW(&p->r->arena, struct name_record, p->s.names.count);
  const struct probe *all = p->list.items;
  bool going = report_has(p->r, w.names);
  for (uint32_t first = 0, end = 0; going && first < p->list.count;
       first = end) {
    MlirOperation table = all[first].table;
    for (; going && end < p->list.count && all[end].table.ptr == table.ptr;
         end++)
      going =
          all[end].function.ptr ||
          sink(&(struct lowering_result){&all[end], all[end].obstacle}, user);
    going = going &&
            report_has(p->r, !table.ptr || symbols_list(&w.symbols, table)) &&
            lower(&w, (struct span){first, end});
    symbols_free(&w.symbols);
    w.packs_globals = w.has_tried_globals = false;
  }
  text_free(&w.output);
  VECTOR_FREE(&w.actions);
  return going;
}
