#include "interfaces/speculatability.h"

#include "interfaces/effects.h"
#include "interfaces/layout.h"
#include "mlir-c/Opfx/Deferred.h"

static bool is_valid(MlirSpeculatability value) {
  return (unsigned)value <= MlirSpeculatabilityRecursivelySpeculatable;
}

static void ask_callback(struct frame *frame, part_sink sink, void *user) {
  typedef MlirSpeculatability (*get_speculatability)(MlirOperation, void *);
  MlirSpeculatability value =
      ((get_speculatability)frame->provider->methods[0])(
          frame->op, frame->provider->user_data);
  if (frame->answer != ANSWER_KNOWN)
    return;
  if (is_valid(value))
    sink(&(struct speculatability){sizeof(struct speculatability), value},
         user);
  else
    frame_fail(frame, "it returned %d, which is no MlirSpeculatability",
               (int)value);
}

static void record_value(const void *part, void *recorded) {
  *(struct speculatability *)recorded = *(const struct speculatability *)part;
}

static const char *replay_value(MlirOperation op, const void *recorded,
                                void *part, struct text *scratch) {
  const struct speculatability *given = recorded;
  record_value(given, part);
  if (is_valid(given->value))
    return NULL;
  text_printf(scratch, "%d, which is no MlirSpeculatability",
              (int)given->value);
  return text_get(scratch).data;
}

static enum answer native_value(MlirOperation op, part_sink sink, void *user) {
  struct speculatability part = {sizeof part};
  if (!bridge_native_speculatability(op, &part.value))
    return ANSWER_ABSENT;
  sink(&part, user);
  return ANSWER_KNOWN;
}

static enum answer query_value(MlirOperation op, const struct describers *by,
                               part_sink sink, void *user) {
  if (user_provider(by, SLOT_SPECULATABILITY) && is_hidden_symbol(op, by->user))
    return ANSWER_UNKNOWN;
  struct describers asked = *by;
  if (by->is_for_mlir)
    asked.built_in = NULL;
  return ask_in_order(op, &asked, SLOT_SPECULATABILITY, sink, user);
}

#define ANSWER struct speculatability
static const OpfxField fields[] = {FIELD(value, Int32)};

const struct descriptor speculatability_interface = {
    INTERFACE(SPECULATABILITY, Speculatability, getSpeculatability),
    .interface.model = MODEL_SPECULATABILITY,
    .topic = "speculatability",
    .layout = LAYOUT(struct speculatability, fields),
    .native = native_value,
    .query = query_value,
    .ask = ask_callback,
    .record = record_value,
    .replay = replay_value};

static void take_value(const void *part, void *result) {
  *(MlirSpeculatability *)result =
      ((const struct speculatability *)part)->value;
}

enum answer ask_speculatability(MlirOperation op, const struct describers *by,
                                MlirSpeculatability *result) {
  *result = MlirSpeculatabilityNotSpeculatable;
  enum answer answer = query_value(op, by, take_value, result);
  if (answer != ANSWER_KNOWN)
    *result = MlirSpeculatabilityNotSpeculatable;
  return answer;
}

OpfxInterface opfxSpeculatabilityInterfaceGet(void) {
  return (OpfxInterface){&speculatability_interface.interface};
}

MlirLogicalResult opfxSpeculatabilityAttach(
    MlirContext context, MlirStringRef opName,
    MlirConditionallySpeculatableOpInterfaceCallbacks callbacks,
    const OpfxAttachOptions *options) {
  return opfxAttach(context, opName, opfxSpeculatabilityInterfaceGet(),
                    &callbacks, options);
}

void opfxDeferredAnswerSetSpeculatability(OpfxDeferredAnswer answer,
                                          MlirSpeculatability speculatability) {
  opfxDeferredAnswerAdd(answer, opfxSpeculatabilityInterfaceGet(),
                        &(struct speculatability){
                            sizeof(struct speculatability), speculatability});
}

OpfxOutcome opfxSpeculatabilityQuery(MlirOperation op,
                                     MlirSpeculatability *result) {
  MlirSpeculatability found = MlirSpeculatabilityNotSpeculatable;
  enum answer answer = ANSWER_FAILED;
  if (may_query(op)) {
    struct describers by = for_mlir(describers_of(op));
    answer = ask_speculatability(op, &by, &found);
  }
  if (result)
    *result = found;
  return outcome_of(answer);
}
