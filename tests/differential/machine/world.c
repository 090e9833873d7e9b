// The functions that a module only declares. Each does all that it may, so that
// a pass that assumes less is caught.

#include "machine.h"

enum { MAX_KEPT = 8, WORDS = 16 };

static Value kept[MAX_KEPT];
static int num_kept;
static const Function *callback;

void reset_world(const Function *function) {
  callback = function;
  num_kept = 0;
  reset_cell();
}

// Reads the words of a buffer, and changes them if `changes`.
static uint64_t visit(const Value *buffer, bool changes) {
  uint64_t hash = 0;
  int64_t end = object_size(buffer->object), word;
  defined(buffer);
  if (!is_readable(buffer->object))
    return hash;
  int64_t words = buffer->sizes[0] ? buffer->sizes[0] : WORDS;
  for (int64_t i = 0, at = buffer->offset; i < words && at + 4 <= end;
       i++, at += 4) {
    require(read_bytes(buffer->object, at, 4, &word), "reads poison");
    hash = mix(hash, word);
    if (changes && is_writable(buffer->object))
      write_bytes(buffer->object, at, 4, word * 5 + 3, false);
  }
  return hash;
}

// All that has escaped, but the object behind the `noalias` argument.
static uint64_t visit_escaped(bool changes) {
  uint64_t hash = 0;
  static const int objects[] = {FIRST, SECOND, G0, G1};
  for (size_t i = 0; i < sizeof objects / sizeof *objects; i++)
    hash = mix(hash, visit(&(Value){.object = objects[i]}, changes));
  for (int i = 0; i < num_kept; i++)
    hash = mix(hash, visit(&kept[i], changes));
  Value held = read_pointer(CELL, 0, &(Type){.kind = TYPE_POINTER});
  return mix(hash, visit(&held, changes));
}

void run_another_thread(void) { trace(visit_escaped(true)); }

static _Noreturn void leave(bool is_caught) {
  trace(is_caught);
  if (is_caught && machine.catcher)
    longjmp(*machine.catcher, 1);
  stop(STATUS_LEFT, "");
}

// Calls its first argument with the others, and gives 1 if that jumps out.
static int attempt(const Value *arguments) {
  jmp_buf here, *outer = machine.catcher;
  int first_object = count_objects();
  machine.catcher = &here;
  if (setjmp(here)) {
    machine.catcher = outer;
    release_stack(first_object);
    return 1;
  }
  call(arguments[0].function, arguments + 1);
  machine.catcher = outer;
  return 0;
}

static Value number(uint64_t bits) {
  return (Value){.lanes = {wrap(bits, 32)}};
}

Value call_external(const Function *function, const Value *arguments) {
  MlirStringRef name = function->name;
  if (is_named(name, "square"))
    return (Value){.lanes = {wrap(mix(0, arguments[0].lanes[0]), 32)},
                   .poison = arguments[0].poison};
  if (is_named(name, "sum") || is_named(name, "bump"))
    return number(visit(&arguments[0], is_named(name, "bump")));
  if (is_named(name, "glance") || is_named(name, "poke")) {
    trace(visit_escaped(true));
    return number(visit(&arguments[0], is_named(name, "poke")));
  }
  if (is_named(name, "look"))
    return number(visit_escaped(false));
  if (is_named(name, "attempt"))
    return number(attempt(arguments));
  if (is_named(name, "malloc"))
    return (Value){.object = allocate(defined(&arguments[0]), false)};
  if (is_named(name, "exit") || is_named(name, "longjmp"))
    leave(is_named(name, "longjmp"));

  if (is_named(name, "free")) {
    release(arguments[0].object);
  } else if (is_named(name, "leave_if")) {
    if (defined(&arguments[0]))
      leave(true);
  } else if (is_named(name, "keep")) {
    kept[num_kept < MAX_KEPT ? num_kept++ : 0] = arguments[0];
  } else if (is_named(name, "disturb") || is_named(name, "replaced")) {
    trace(visit_escaped(true));
    if (callback)
      call(callback, arguments);
  } else {
    stop(STATUS_UNSUPPORTED, "a function that world.c does not define");
  }
  return (Value){0};
}
