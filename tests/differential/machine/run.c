// The entry points, which __init__.py calls.

#include "machine.h"

#include <stdio.h>
#include <string.h>

Machine machine;
static const Function *subject, *callback;

void stop(Status status, const char *why) {
  Outcome *outcome = machine.outcome;
  outcome->status = status;
  if (status >= STATUS_UNDEFINED) {
    MlirOperation op = machine.op ? machine.op->source : (MlirOperation){0};
    snprintf(outcome->why, sizeof outcome->why, "%s: %s",
             op.ptr ? mlirIdentifierStr(mlirOperationGetName(op)).data : "@f",
             why);
  }
  longjmp(machine.end, 1);
}

int64_t defined(const Value *value) {
  require(!(value->poison & 1), "depends on poison");
  return value->lanes[0];
}

void trace(uint64_t event) {
  machine.outcome->trace = mix(machine.outcome->trace, event);
}

static const Function *find_body(const Program *program, const char *name) {
  for (int i = 0; i < program->num_functions; i++)
    if (is_named(program->functions[i].name, name) &&
        program->functions[i].entry)
      return &program->functions[i];
  return NULL;
}

// Readies the function @f of a module, which must outlive the runs. The trace
// is the module's fingerprint.
void machine_load(void *module, Outcome *outcome) {
  *outcome = (Outcome){0};
  machine = (Machine){.outcome = outcome};
  subject = NULL;
  if (setjmp(machine.end))
    return;
  const Program *program = load_program((MlirOperation){module});
  outcome->trace = program->fingerprint;
  subject = find_body(program, "f");
  callback = find_body(program, "callback");
  if (!subject)
    stop(STATUS_UNSUPPORTED, "not defined");
}

static void call_subject(const Argument *given, int count) {
  enum { MAX_ARGUMENTS = 32 };
  Value arguments[MAX_ARGUMENTS];
  if (count != subject->entry->num_arguments || count > MAX_ARGUMENTS)
    stop(STATUS_UNSUPPORTED, "has the wrong parameters");
  for (int i = 0; i < count; i++) {
    const Type *type = &subject->types[i];
    arguments[i] = type->kind == TYPE_NUMBER
                       ? (Value){.lanes = {wrap(given[i].number, type->bits)}}
                       : buffer_at((int)given[i].object, given[i].number, type);
  }
  reset_frames();
  reset_world(callback);
  Value result = call(subject, arguments);
  trace(defined(&result));
}

static void run_one(const Argument *arguments, int count, int calls) {
  if (!setjmp(machine.end))
    for (int i = 0; i < calls; i++)
      call_subject(arguments, count);
}

// One outcome for each `count` arguments. Every fourth run calls twice, to show
// what the first call left in private globals. A run that proved nothing
// `before` is left out.
void machine_run(const Argument *arguments, int count, int runs, int fuel,
                 const Outcome *before, Outcome *outcomes) {
  for (int i = 0; i < runs; i++) {
    Outcome *outcome = memset(&outcomes[i], 0, sizeof *outcome);
    if (before && before[i].status >= STATUS_UNDEFINED)
      continue;
    machine = (Machine){.outcome = outcome, .fuel = fuel};
    reset_memory();
    run_one(arguments + i * count, count, i % 4 == 3 ? 2 : 1);
    if (!hash_visible_memory(&outcome->memory) &&
        outcome->status < STATUS_UNDEFINED) {
      outcome->status = STATUS_UNDEFINED;
      strcpy(outcome->why, "@f: leaves poison in memory");
    }
  }
}

static bool is_refined(const Outcome *before, const Outcome *after) {
  unsigned added = 0;
  for (size_t i = 0; i < sizeof before->written; i++)
    added |= after->written[i] & ~before->written[i];
  return before->status == after->status && before->trace == after->trace &&
         before->memory == after->memory && !added;
}

// The first run that was defined and now differs, or ABSENT.
int machine_compare(const Outcome *before, const Outcome *after, int runs) {
  for (int i = 0; i < runs; i++)
    if (before[i].status < STATUS_UNDEFINED &&
        !is_refined(&before[i], &after[i]))
      return i;
  return ABSENT;
}
