// What a binding needs to show a place as a compiler does.

#include "report/report.h"
#include "support/memory.h"

/// As in LLVM's diagnostics.
enum { TAB_STOP = 8 };

struct place_walk {
  OpfxPlaceCallback callback;
  void *user;
};

static void visit_frame(MlirLocation frame, void *user) {
  const struct place_walk *walk = user;
  OpfxPlace place = place_at(frame);
  if (place.file.length || place.line)
    walk->callback(&place, walk->user);
}

void opfxLocationWalkPlaces(MlirLocation location, OpfxPlaceCallback callback,
                            void *userData) {
  struct place_walk walk = {callback, userData};
  if (location.ptr && callback)
    bridge_walk_call_stack(location, visit_frame, &walk);
}

MlirLogicalResult opfxSourceDecode(MlirStringRef bytes,
                                   MlirStringCallback callback,
                                   void *userData) {
  struct decoded decoded = bridge_decode(bytes, mem_alloc);
  bool done = decoded.outcome == DECODING_DONE;
  if (done && callback)
    callback(decoded.text, userData);
  mem_free(decoded.memory);
  return result_of(done);
}

void opfxSourcePrintExcerpt(MlirStringRef line, intptr_t column,
                            MlirStringCallback callback, void *userData) {
  if (!line.length)
    line = STR("");
  size_t offset = column > 0 ? (size_t)column - 1 : 0;
  MlirStringRef caret = {
      line.data + (offset < line.length ? offset : line.length), 0};
  if (callback)
    bridge_print_excerpt(line, caret, TAB_STOP, callback, userData);
}
