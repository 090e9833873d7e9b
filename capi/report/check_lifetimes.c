// The findings about buffers that have been freed.

#include "analysis/memory/lifetimes.h"
#include "report/check.h"
#include "report/words.h"

static void report_late_use(const struct effect *effect, uint32_t freer,
                            void *user) {
  struct report *r = user;
  const struct snapshot *s = &r->snapshot;
  bool frees = effect->does == DOES_FREE;
  struct text *text = remark_begin(r, frees ? "double-free" : "use-after-free",
                                   op_at(s, effect->op)->handle);
  text_printf(text, "'%.*s' %s ", OP_ARG(s, effect->op), verb_of(effect));
  add_value(r, text, effect->value, WORDING_FULL);
  if (freer == effect->op) {
    text_add(text,
             STR(" in every iteration of a loop that runs more than once"));
  } else {
    text_add(text, frees ? STR(", which has been freed already")
                         : STR(", which has been freed"));
    text = remark_note(r, op_at(s, freer)->handle);
    text_printf(text, "'%.*s' frees ", OP_ARG(s, freer));
    add_value(r, text, buffer_at(s, effect->buffer)->root, WORDING_FULL);
    text_add(text, STR(" here"));
  }
  remark_end(r);
}

void check_lifetimes(struct report *r) {
  report_has(r, find_late_uses(&r->snapshot, report_late_use, r));
}
