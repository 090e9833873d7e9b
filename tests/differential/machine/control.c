// Runs blocks, regions and functions.

#include "machine.h"

#include <string.h>

enum { STACK_VALUES = 1 << 16, MAX_PASSED = 256, SPIN_FUEL = 400 };

static Value stack[STACK_VALUES];
static int stack_used;

void reset_frames(void) { stack_used = 0; }

// Sets `count` slots from `first` on to the operands of `op` from `from` on.
static void pass(Frame frame, const Op *op, int from, int first, int count) {
  static Value passed[MAX_PASSED];
  machine.op = op;
  require(from >= 0 && from + count <= op->num_operands && count <= MAX_PASSED,
          "has the wrong number of operands");
  for (int i = 0; i < count; i++) {
    const Type *given = &frame.types[op->operands[from + i]];
    const Type *wanted = &frame.types[first + i];
    require(is_same_type(given, wanted), "has an operand of the wrong type");
    passed[i] = *operand(frame, op, from + i);
  }
  memcpy(frame.values + first, passed, count * sizeof *passed);
}

// The same for all operands from `from` on, which must be exactly enough.
static void pass_rest(Frame frame, const Op *op, int from, int first,
                      int count) {
  pass(frame, op, from + count == op->num_operands ? from : ABSENT, first,
       count);
}

static void pass_results(Frame frame, const Op *from, int first, const Op *op) {
  pass_rest(frame, from, first, op->results, op->num_results);
}

static const Block *jump(Frame frame, const Op *op) {
  int chosen = 0, from = op->code != JUMP;
  int64_t key = from ? defined(operand(frame, op, 0)) : 0;
  if (op->code == BRANCH)
    chosen = !key;
  for (int i = 0; i < op->list_length; i++)
    if (op->list[i] == key)
      chosen = i + 1;
  for (int i = 0; i < chosen; i++)
    from += op->successors[i]->num_arguments;
  const Block *block = op->successors[chosen];
  pass(frame, op, from, block->arguments, block->num_arguments);
  return block;
}

// These give the terminator that ends a region, or one that leaves the op, or
// else null.
static const Op *run_nested(Frame frame, const Op *op);

static const Op *run_region(Frame frame, const Block *block) {
  for (const Op *op = block->ops;;) {
    machine.op = op;
    if (--machine.fuel < 0)
      stop(machine.is_spinning ? STATUS_SPINS : STATUS_TOO_LONG, "");
    if (op->code < SAME) {
      frame.values[op->results] = compute(frame, op);
    } else if (op->code < ALLOCA) {
      frame.values[op->results] = address(frame, op);
    } else if (op->code < CALL) {
      access_memory(frame, op);
    } else if (op->code < JUMP) {
      const Op *exit = run_nested(frame, op);
      if (exit)
        return exit;
    } else if (op->code < UNREACHABLE) {
      block = jump(frame, op);
      op = block->ops;
      continue;
    } else {
      require(op->code != UNREACHABLE, "is reached");
      return op;
    }
    op++;
  }
}

static const Op *run_once(Frame frame, const Op *op, int region) {
  if (region >= op->num_regions || !op->regions[region]) {
    require(!op->num_results, "has results, and runs no region");
    return NULL;
  }
  const Op *end = run_region(frame, op->regions[region]);
  if (end->code != YIELD)
    return end;
  pass_results(frame, end, 0, op);
  return NULL;
}

static const Op *run_loop(Frame frame, const Op *op) {
  const Block *body = op->regions[0];
  bool counts = op->code != FOREVER;
  int first = 0, bits = counts ? frame.types[body->arguments].bits : 64;
  int64_t counter = 0, upper = 0, step = op->number;
  if (op->code == FOR) {
    counter = defined(operand(frame, op, first++));
    upper = defined(operand(frame, op, first++));
    step = defined(operand(frame, op, first++));
  } else if (op->code == AFFINE_FOR) {
    counter = extreme(frame, op, op->map, 0, true);
    first = (int)mlirAffineMapGetNumInputs(op->map);
    upper = extreme(frame, op, op->upper_map, first, false);
    first += (int)mlirAffineMapGetNumInputs(op->upper_map);
  }
  if (op->flags & UNSIGNED) {
    counter = (int64_t)unsign(counter, bits);
    upper = (int64_t)unsign(upper, bits);
  }
  pass_results(frame, op, first, op);
  require(body->num_arguments == op->num_results + counts,
          "has the wrong number of arguments");
  for (;; counter += step) {
    if (counts && (!(op->flags & INCLUSIVE) ? counter >= upper
                   : step < 0               ? counter < upper
                                            : counter > upper))
      return NULL;
    if (counts)
      frame.values[body->arguments] = (Value){.lanes = {wrap(counter, bits)}};
    memcpy(frame.values + body->arguments + counts, frame.values + op->results,
           op->num_results * sizeof(Value));
    const Op *end = run_region(frame, body);
    if (end->code == RETURN)
      return end;
    pass_results(frame, end, 0, op);
    if (end->code == BREAK)
      return NULL;
  }
}

static const Op *run_while(Frame frame, const Op *op) {
  const Block *before = op->regions[0], *after = op->regions[1];
  for (const Op *end = op;;) {
    pass_rest(frame, end, 0, before->arguments, before->num_arguments);
    end = run_region(frame, before);
    if (end->code == YIELD && defined(operand(frame, end, 0))) {
      pass_rest(frame, end, 1, after->arguments, after->num_arguments);
      end = run_region(frame, after);
      if (end->code == YIELD || end->code == CONTINUE)
        continue;
    }
    if (end->code == RETURN)
      return end;
    pass_results(frame, end, end->code == YIELD, op);
    return NULL;
  }
}

static bool is_in_set(Frame frame, const Op *op) {
  for (int i = 0; i < op->num_operands; i++)
    defined(operand(frame, op, i));
  for (int i = 0; i < op->list_length; i++) {
    int64_t number = evaluate(frame, op, mlirAffineMapGetResult(op->map, i), 0,
                              mlirAffineMapGetNumDims(op->map));
    if (op->list[i] ? number != 0 : number < 0)
      return false;
  }
  return true;
}

static void run_call(Frame frame, const Op *op) {
  enum { MAX_ARGUMENTS = 8 };
  Value arguments[MAX_ARGUMENTS] = {0};
  require(op->num_operands <= MAX_ARGUMENTS, "has too many arguments");
  const Block *entry = op->callee ? op->callee->entry : NULL;
  for (int i = 0; i < op->num_operands; i++) {
    require(!entry || is_same_type(&frame.types[op->operands[i]],
                                   &op->callee->types[i]),
            "has an operand of the wrong type");
    arguments[i] = *operand(frame, op, i);
  }
  Value result = op->callee ? call(op->callee, arguments)
                            : call(arguments[0].function, arguments + 1);
  if (op->num_results)
    frame.values[op->results] = result;
}

static const Op *run_nested(Frame frame, const Op *op) {
  switch (op->code) {
  case CALL:
    run_call(frame, op);
    return NULL;
  case IF:
    return run_once(frame, op, !defined(operand(frame, op, 0)));
  case AFFINE_IF:
    return run_once(frame, op, !is_in_set(frame, op));
  case INDEX_SWITCH:
    for (int i = 0; i < op->list_length; i++)
      if (op->list[i] == defined(operand(frame, op, 0)))
        return run_once(frame, op, i + 1);
    return run_once(frame, op, 0);
  case ONCE:
    return run_once(frame, op, 0);
  case WHILE:
    return run_while(frame, op);
  default:
    return run_loop(frame, op);
  }
}

Value call(const Function *function, const Value *arguments) {
  require(function, "calls no function");
  if (!function->entry)
    return call_external(function, arguments);
  if (function->num_slots > STACK_VALUES - stack_used)
    stop(STATUS_TOO_LONG, "out of stack");
  int base = stack_used, first_object = count_objects();
  Frame frame = {stack + base, function->types};
  // A function takes some room even with no values, which bounds the recursion.
  stack_used += function->num_slots + 64;
  memcpy(frame.values, arguments,
         function->entry->num_arguments * sizeof *arguments);

  // Only @spin may run for ever, and it soon shows whether it does.
  int64_t fuel = machine.fuel;
  bool spins = is_named(function->name, "spin");
  if (spins)
    machine.fuel = SPIN_FUEL;
  machine.is_spinning = spins;
  const Op *end = run_region(frame, function->entry);
  machine.is_spinning = false;
  if (spins)
    machine.fuel = fuel;

  require(end->code == RETURN, "ends a function");
  release_stack(first_object);
  stack_used = base;
  return end->num_operands ? *operand(frame, end, 0) : (Value){0};
}
