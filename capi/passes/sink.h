// The part of opfx-promote that moves stores.

#ifndef OPFX_PASSES_SINK_H
#define OPFX_PASSES_SINK_H

#include "passes/plan.h"
#include "passes/trace/tracer.h"

/// Comes before any other search of the tracer. False if memory ran out.
bool sink_stores(struct plan *plan, struct tracer *t);

#endif
