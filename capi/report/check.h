// The parts of opfxReportCheck. Each delivers its findings as remarks.

#ifndef OPFX_REPORT_CHECK_H
#define OPFX_REPORT_CHECK_H

#include "report/findings.h"

enum validity {
  /// An error was emitted.
  IR_INVALID,
  /// Apart from the signatures that were reported.
  IR_VALID,
  /// An op does not fit its signature, so the rest could not be verified.
  IR_UNVERIFIED,
};

/// Reports the ops that do not fit their signatures, and verifies all else.
enum validity check_signatures(struct report *r);

/// Asks each callback twice about each op. Needs no snapshot, and must be the
/// first to ask, or it would miss a first answer that differs from the rest.
/// False if a provider failed.
bool check_callbacks(struct report *r);

/// Looks for ops with no effects that are repeated after a write to an operand.
void check_pure_reads(struct checker *c);

/// Holds the description of an op with known effects against its native models.
void check_against_native(struct checker *c, uint32_t op);

/// Looks for loops and early exits that are not described as such.
void check_control(struct checker *c);

/// Looks for misspelt names of ops and attributes.
void check_names(struct checker *c);

/// Holds descriptions against what the options' lowering makes of the ops.
/// False, with an error emitted, on failure.
bool check_lowering(struct report *r);

/// Looks for uses and frees of what is certain to have been freed.
void check_lifetimes(struct report *r);

#endif
