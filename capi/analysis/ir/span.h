// Ranges of numbers.

#ifndef OPFX_ANALYSIS_IR_SPAN_H
#define OPFX_ANALYSIS_IR_SPAN_H

#include <stdbool.h>
#include <stdint.h>

/// No op, value, block, region, buffer or the like.
#define NONE UINT32_MAX

/// From `first` up to, and not including, `end`.
struct span {
  uint32_t first, end;
};

static inline bool span_has(struct span span, uint32_t at) {
  return span.first <= at && at < span.end;
}

#define SPAN_EACH(span, i)                                                     \
  for (uint32_t i = (span).first, i##_end = (span).end; i < i##_end; i++)

static inline uint32_t span_size(struct span span) {
  return span.end - span.first;
}

#endif
