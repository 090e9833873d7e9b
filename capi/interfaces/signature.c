#include "interfaces/signature.h"

#include "interfaces/layout.h"

#define ANSWER struct signature
static const OpfxField fields[] = {FIELD(takes_more_operands, Bool)};

const struct descriptor signature_interface = {
    INTERFACE(SIGNATURE, Signature, verify), .interface.is_private = true,
    .topic = "signature", .layout = LAYOUT(struct signature, fields)};

static void ignore_part(const void *part, void *user) {}

bool fits_signature(MlirOperation op, struct text *why) {
  const struct entry *entry = entry_of(op);
  const struct provider *provider =
      entry ? entry->providers[SLOT_SIGNATURE] : NULL;
  if (!provider)
    return true;
  struct frame frame;
  if (frame_begin(&frame, op, entry, provider))
    ask_in_frame(&frame, ignore_part, NULL);
  if (frame_end_quietly(&frame) != ANSWER_FAILED)
    return true;
  text_add(why, text_get(&frame.message));
  text_free(&frame.message);
  return false;
}

bool verify_signature(MlirOperation op) {
  struct text why = {0};
  bool fits = fits_signature(op, &why);
  if (!fits)
    bridge_emit(MlirDiagnosticError, mlirOperationGetLocation(op),
                text_get(&why), NULL, 0);
  text_free(&why);
  return fits;
}
