// All that opfx knows of one built-in interface. Asking, checking, caching,
// deferring and listing work from this, and know no interface by name.
//
// An answer is a list of parts, and most interfaces allow at most one.

#ifndef OPFX_INTERFACES_DESCRIPTOR_H
#define OPFX_INTERFACES_DESCRIPTOR_H

#include "mlir-c/Opfx/Answer.h"
#include "registry/frame.h"

/// A provider's method, as opfx calls it. A C provider's has a callback of its
/// interface's own type, which has the same ABI.
typedef void (*answer_method)(MlirOperation op, part_sink sink, void *sink_user,
                              void *user_data);

/// For a function on either side of such a call.
#ifdef __clang__
#define ANY_ANSWER_TYPE __attribute__((no_sanitize("function")))
#else
#define ANY_ANSWER_TYPE
#endif

/// Every built-in interface has one method, so this is the struct of them all.
struct answer_callbacks {
  void (*construct)(void *user_data);
  void (*destruct)(void *user_data);
  any_method method;
  void *user_data;
};

/// Room for a part of any interface.
struct any_part {
  _Alignas(max_align_t) char bytes[192];
};

/// Those who may answer for the ops of one name, in the order of asking.
struct describers {
  /// Each may be null. Only an op of a C++ dialect has a built-in description.
  const struct entry *user, *built_in;
  /// `model` bits. Set only if there is a built-in description.
  uint32_t models;
  /// See for_mlir.
  bool is_for_mlir;
  /// Where the answers for one op's form are kept; or null.
  struct form *form;
};

struct descriptor {
  struct interface interface;
  /// For messages: what it speaks of, as in "loop"; and the fault of reporting
  /// a second part, as in "two loops", or null if any number is allowed.
  const char *topic, *two_parts;
  /// The fields of a part as it is recorded. Once that struct has grown,
  /// `first_size` is its size when first released; until then, zero.
  OpfxLayout layout;
  size_t first_size;
  /// What is wrong with the part, or null. May also normalise fields that are
  /// ignored or have a default. Its arrays and attributes have been checked.
  /// May be null.
  const char *(*check)(MlirOperation op, void *part);
  /// What MLIR's own models say. May be null.
  enum answer (*native)(MlirOperation op, part_sink sink, void *user);
  /// Asks in place of `ask_in_order`, to combine several answers. May be null.
  enum answer (*query)(MlirOperation op, const struct describers *by,
                       part_sink sink, void *user);

  // These are for upstream's interfaces, whose callbacks have other shapes and
  // whose parts point into the op.

  /// Calls the frame's provider, and passes on its parts once they are checked.
  void (*ask)(struct frame *frame, part_sink sink, void *user);
  /// Restates a part by position, so that it suits every op of a signature.
  void (*record)(const void *part, void *recorded);
  /// Turns that back into a part for `op`, or says what is wrong with it.
  const char *(*replay)(MlirOperation op, const void *recorded, void *part,
                        struct text *scratch);
};

#define INTERFACE(SLOT, X, method)                                             \
  .interface.slot = SLOT_##SLOT, .interface.name = {#X, sizeof #X - 1},        \
  .interface.method_count = 1,                                                 \
  .interface.method_names = (const char *const[]) {                            \
    #method                                                                    \
  }

/// Defines opfxXInterfaceGet and opfxXAttach.
#define EXPORT_INTERFACE(X, descriptor)                                        \
  _Static_assert(sizeof(ANSWER) <= sizeof(struct any_part), "no room");        \
  OpfxInterface opfx##X##InterfaceGet(void) {                                  \
    return (OpfxInterface){&(descriptor).interface};                           \
  }                                                                            \
  MlirLogicalResult opfx##X##Attach(MlirContext context, MlirStringRef opName, \
                                    Opfx##X##Callbacks callbacks,              \
                                    const OpfxAttachOptions *options) {        \
    return opfxAttach(context, opName, opfx##X##InterfaceGet(), &callbacks,    \
                      options);                                                \
  }

/// Defines opfxXQuery.
#define EXPORT_QUERY(X)                                                        \
  OpfxOutcome opfx##X##Query(MlirOperation op, Opfx##X##Callback callback,     \
                             void *userData) {                                 \
    return opfxInterfaceQuery(opfx##X##InterfaceGet(), op,                     \
                              (OpfxAnswerCallback)callback, userData);         \
  }

#endif
