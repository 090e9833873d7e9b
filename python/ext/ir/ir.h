// The IR as Python sees it. A view is a handle on IR that raises, instead of
// dangling, once the IR may be gone.

#ifndef OPFX_PYTHON_IR_H
#define OPFX_PYTHON_IR_H

#include "runtime/runtime.h"

// Each adds its file's types and functions to the module; module.c lists them.
bool attribute_init(PyObject *module);
bool constructors_init(PyObject *module);
bool lease_init(PyObject *module);
bool location_init(PyObject *module);
bool operation_init(PyObject *module);
bool parse_init(PyObject *module);
bool type_init(PyObject *module);
bool value_init(PyObject *module);

//===----------------------------------------------------------------------===//
// Views (lease.c, operation.c, value.c)
//===----------------------------------------------------------------------===//

enum lease_kind {
  /// Owns a module. A pass run ends the views inside the op that it runs on.
  LEASE_MODULE,
  /// Lends a provider its op, until the callback returns.
  LEASE_CALLBACK,
  /// Borrows from upstream's bindings, for the length of one function.
  LEASE_HOST,
};

/// Keeps some IR alive, and says when it may be looked at. Every view holds
/// one.
struct Lease {
  PyObject ob_base;
  enum lease_kind kind;
  /// Null once a callback's lease is closed.
  Context *context;
  /// The module's op, or the op that the callback is asked about.
  MlirOperation op;
  /// Why no view may be used at present; or null.
  const char *barred;
  struct View *views;
  /// The object of upstream's bindings that owns the IR; or null.
  PyObject *host;
  /// (name, bytes) that a module was parsed from, for diagnostics; or null.
  PyObject *source;

  /// Other threads are rewriting the IR outside the op's isolated ancestor.
  bool shared;
  /// The op is a stand-in: only its name, attributes and types mean anything.
  bool stand_in;
  /// The tuple of attribute names that a stand-in is narrowed to; or null.
  PyObject *key;
};

enum view_kind {
  VIEW_MODULE,
  VIEW_OPERATION,
  VIEW_BLOCK,
  VIEW_VALUE,
  VIEW_RESULT,
  VIEW_ARGUMENT,
  VIEW_OPERAND,
  /// These five point to the op.
  VIEW_REGION,
  VIEW_ATTRIBUTES,
  VIEW_OPERAND_VALUES,
  VIEW_OPERANDS,
  VIEW_RESULTS,
  /// Points to the block.
  VIEW_ARGUMENTS,
  VIEW_KIND_COUNT,
};

struct View {
  PyObject ob_base;
  Lease *lease;
  /// What the handle of its kind holds.
  void *ptr;
  /// The lease's list. `link` is null once a pass run has ended the view.
  struct View *next, **link;
  enum view_kind kind;
  /// Which region of the op it is.
  uint32_t index;
};

extern PyTypeObject *view_types[VIEW_KIND_COUNT];

/// Makes the class of a kind of view. `slots` gains those that views share.
bool add_view_class(PyObject *module, enum view_kind kind, const char *name,
                    const PyType_Slot *slots, PyTypeObject *base);

Lease *lease_new(enum lease_kind kind, Context *context, MlirOperation op);
/// Ends a callback's lease, and releases the caller's reference to it.
void lease_close(Lease *self);
/// Ends the views of whatever a pass that runs on `anchor` could erase.
void lease_end_views_inside(Lease *lease, MlirOperation anchor);

View *view_new(Lease *lease, enum view_kind kind, const void *ptr);
bool view_raise_invalid(const View *view);

static inline bool view_is_valid(const View *view) {
  return view->link && !view->lease->barred;
}

/// Whether the view may be used now.
static inline bool view_check(const View *view) {
  return view_is_valid(view) || view_raise_invalid(view);
}

/// As view_check, and refuses a stand-in: `what` is no part of a signature.
bool view_check_real(const View *view, const char *what);

enum inspection {
  /// Listing the blocks of the op's regions.
  REACH_CHILDREN,
  /// Visiting all that is nested in the op.
  REACH_ALL,
};

/// Whether a look inside `op` is safe from the passes on other threads.
bool lease_check_reach(const Lease *lease, MlirOperation op,
                       enum inspection reach);

static inline MlirOperation view_op(const View *view) {
  return (MlirOperation){view->ptr};
}

static inline MlirValue view_value(const View *view) {
  return (MlirValue){view->ptr};
}

static inline bool is_value_view(PyObject *object) {
  PyTypeObject *type = Py_TYPE(object);
  return type == view_types[VIEW_RESULT] || type == view_types[VIEW_ARGUMENT] ||
         type == view_types[VIEW_VALUE];
}

/// A valid view of an argument: an Operation or a Module, ours or the host's.
View *operation_from(PyObject *object);
/// A valid view of an argument: a Value, ours or the host's.
View *value_from(PyObject *object);

/// What to give Python for an op or value in the IR of `lease`: a view, or the
/// host's own object if the host lent the IR. None for a null handle.
PyObject *wrap_operation(Lease *lease, MlirOperation op);
PyObject *wrap_value(Lease *lease, MlirValue value);

// Getters that several classes of views share.
PyObject *view_get_context(PyObject *self, void *closure);
/// `kind` names the class, as for host_export.
PyObject *view_get_capsule(PyObject *self, void *kind);
/// A view of the same thing, of the kind that the closure PART(kind) gives.
#define PART(kind) ((void *)(uintptr_t)(kind))
PyObject *view_get_part(PyObject *self, void *closure);
/// The repr of a view that may not be used.
PyObject *view_repr_invalid(PyObject *self);

/// Whether `op`, which may be null, is `ancestor` or is nested in it.
bool is_within(MlirOperation op, MlirOperation ancestor);
/// The op that defines `value`, or whose region does.
MlirOperation value_parent(MlirValue value);
/// The op's name; in the copy of another MLIR's IR, without the `opfx_host.N.`
/// of a shadow name (opfx/_hosts/answers.py).
MlirStringRef real_name_of(MlirOperation op);

//===----------------------------------------------------------------------===//
// Types, attributes and locations (uniqued.c, attribute.c, type.c, location.c)
//===----------------------------------------------------------------------===//

/// Something that lasts as long as its context.
typedef struct Uniqued {
  PyObject ob_base;
  Context *context;
  const void *ptr;
} Uniqued;

static inline Context *uniqued_context(PyObject *self) {
  return ((Uniqued *)self)->context;
}

/// One subclass of Attribute or Type.
struct subclass {
  const char *name;
  const char *doc;
  /// mlirAttributeIsA... or mlirTypeIsA...
  bool (*is_attribute)(MlirAttribute);
  bool (*is_type)(MlirType);
  PyGetSetDef *properties;
  PyMethodDef *methods;
  /// More slots, ending in zero; or null.
  const PyType_Slot *slots;
  /// How many rows above this one its base class is; 0 for the root.
  size_t base;
  PyTypeObject *type;
};

/// A root class and its subclasses. A handle's class is the last that fits it.
struct class_family {
  const char *name;
  const char *doc;
  /// The last part of `name`.
  const char *kind;
  void (*print)(const void *ptr, struct byte_buffer *text);
  /// Null if there is no `parse` method.
  const void *(*parse)(MlirContext context, MlirStringRef text);
  PyGetSetDef *properties;
  /// Instead of `parse` and the casts; or null.
  PyMethodDef *methods;
  struct subclass *subclasses;
  size_t count;
  PyTypeObject *type;
};

bool add_family(PyObject *module, struct class_family *family);
/// None for a null handle.
PyObject *uniqued_new(const struct class_family *family, Context *context,
                      const void *ptr);
/// An argument that is of the family, or of the host's class of that name.
Uniqued *uniqued_from(const struct class_family *family, PyObject *object);
PyObject *uniqued_get_context(PyObject *self, void *closure);
PyObject *uniqued_get_capsule(PyObject *self, void *closure);

/// The rows that every family's table of properties starts with.
#define UNIQUED_PROPERTIES                                                     \
  {"context", uniqued_get_context, NULL, "The Context that owns it.", NULL}, { \
    "_CAPIPtr", uniqued_get_capsule, NULL, "A capsule of the C handle.", NULL  \
  }

extern struct class_family attribute_family, location_family, type_family;

/// Sets `handle`, an MlirAttribute or an MlirType, from such an argument, which
/// must be of `context`.
bool uniqued_in_context(MlirContext context, const struct class_family *family,
                        PyObject *object, void *handle);

PyObject *wrap_attribute(Context *context, MlirAttribute attribute);
PyObject *wrap_type(Context *context, MlirType type);
PyObject *wrap_location(Context *context, MlirLocation location);

//===----------------------------------------------------------------------===//
// Upstream's bindings (host_bindings.c)
//===----------------------------------------------------------------------===//

/// What an object of upstream's bindings holds.
struct borrowed {
  void *ptr;
  /// These two are the caller's to release.
  Context *context;
  PyObject *owner;
};

/// Takes `object` as the host's `kind`, such as "Value". A Module passes for an
/// Operation. Anything else raises TypeError, which for an object of another
/// MLIR says so.
bool host_borrow(PyObject *object, const char *kind, struct borrowed *out);
/// The host's object for a handle.
PyObject *host_wrap(const char *kind, const void *ptr);
/// The `_CAPIPtr` of a handle. `lease` is null for what lasts with the context.
PyObject *host_export(Context *context, Lease *lease, const char *kind,
                      const void *ptr);
/// Invalidates the host's objects for the ops inside `op`.
bool host_forget_inside(const View *op);

//===----------------------------------------------------------------------===//
// Printing (print.c)
//===----------------------------------------------------------------------===//

/// str(op), for an op in the IR of `view`.
PyObject *print_operation(const View *view, MlirOperation op);

// Methods of Operation.
PyObject *operation_get_asm(PyObject *self, PyObject *args, PyObject *keywords);
PyObject *operation_print(PyObject *self, PyObject *args, PyObject *keywords);
PyObject *operation_write_bytecode(PyObject *self, PyObject *args,
                                   PyObject *keywords);
PyObject *operation_verify(PyObject *self, PyObject *unused);

#endif
