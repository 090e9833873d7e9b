// What the pass opfx-check does: the findings of `check`, as errors of a host
// that may know the ops natively.

#include "mlir-c/Opfx/Report.h"
#include "report/report.h"

#include <pthread.h>

static void emit_finding(const OpfxRemark *remark, void *found) {
  struct bridge_note notes[MOST_NOTES];
  struct text message = {0};
  for (intptr_t i = 0; i < remark->numNotes; i++)
    notes[i] = (struct bridge_note){remark->notes[i].place.location,
                                    remark->notes[i].message};
  text_printf(&message, "%.*s [%.*s]", STR_ARG(remark->message),
              STR_ARG(remark->name));
  bridge_emit(MlirDiagnosticError, remark->place.location, text_get(&message),
              notes, remark->numNotes);
  text_free(&message);
  *(bool *)found = true;
}

static enum pass_outcome run_check(const struct bridge_pass *pass,
                                   MlirOperation op) {
  bool found = false;
  return mlirLogicalResultIsFailure(
             opfxReportCheck(op, NULL, emit_finding, &found)) ||
                 found
             ? PASS_FAILED
             : PASS_UNCHANGED;
}

static void register_check(void) {
  static const struct bridge_pass check = {
      "opfx-check", "Fail if a description looks wrong", run_check};
  bridge_pass_register(&check);
}

void opfxRegisterCheckPass(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, register_check);
}
