// What attributes, types and locations share: they are equal if their handles
// are, and come as the most specific class that fits.

#include "ir/ir.h"

static struct class_family *families[3];
static size_t family_count;

static const struct class_family *family_of(PyTypeObject *type) {
  size_t i = 0;
  while (!PyType_IsSubtype(type, families[i]->type))
    i++;
  return families[i];
}

static bool is_of_subclass(const struct subclass *subclass, const void *ptr) {
  return subclass->is_type ? subclass->is_type((MlirType){ptr})
                           : subclass->is_attribute((MlirAttribute){ptr});
}

static bool is_of_class(const struct class_family *family,
                        const PyTypeObject *type, const void *ptr) {
  for (size_t i = 0; i < family->count; i++)
    if (family->subclasses[i].type == type)
      return is_of_subclass(&family->subclasses[i], ptr);
  return type == family->type;
}

static PyObject *uniqued_alloc(PyTypeObject *type, Context *context,
                               const void *ptr) {
  Uniqued *self = (Uniqued *)PyType_GenericAlloc(type, 0);
  if (self) {
    self->context = (Context *)Py_NewRef((PyObject *)context);
    self->ptr = ptr;
  }
  return (PyObject *)self;
}

PyObject *uniqued_new(const struct class_family *family, Context *context,
                      const void *ptr) {
  if (!ptr)
    Py_RETURN_NONE;
  for (size_t i = family->count; i-- > 0;)
    if (is_of_subclass(&family->subclasses[i], ptr))
      return uniqued_alloc(family->subclasses[i].type, context, ptr);
  return uniqued_alloc(family->type, context, ptr);
}

Uniqued *uniqued_from(const struct class_family *family, PyObject *object) {
  if (PyObject_TypeCheck(object, family->type))
    return (Uniqued *)Py_NewRef(object);
  struct borrowed borrowed;
  if (!host_borrow(object, family->kind, &borrowed))
    return NULL;
  PyObject *self = uniqued_new(family, borrowed.context, borrowed.ptr);
  Py_DECREF(borrowed.owner);
  Py_DECREF(borrowed.context);
  return (Uniqued *)self;
}

bool uniqued_in_context(MlirContext context, const struct class_family *family,
                        PyObject *object, void *handle) {
  Uniqued *self = uniqued_from(family, object);
  if (!self)
    return false;
  *(const void **)handle = self->ptr;
  bool same = self->context->handle.ptr == context.ptr;
  if (!same)
    PyErr_Format(PyExc_ValueError, "%R belongs to another context", self);
  Py_DECREF(self);
  return same;
}

/// Class(object), which is a checked cast.
static PyObject *uniqued_cast(PyTypeObject *type, PyObject *args,
                              PyObject *keywords) {
  static char *names[] = {"", NULL};
  const struct class_family *family = family_of(type);
  PyObject *object;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "O", names, &object))
    return NULL;
  Uniqued *from = uniqued_from(family, object);
  if (!from)
    return NULL;
  PyObject *result = NULL, *name = NULL;
  if (!is_of_class(family, type, from->ptr)) {
    if ((name = PyType_GetName(type)))
      PyErr_Format(PyExc_ValueError, "Cannot cast %R to %U", from, name);
  } else if (PyObject_TypeCheck((PyObject *)from, type)) {
    result = Py_NewRef((PyObject *)from);
  } else {
    result = uniqued_alloc(type, from->context, from->ptr);
  }
  Py_XDECREF(name);
  Py_DECREF(from);
  return result;
}

static PyObject *is_instance(PyObject *type, PyObject *object) {
  const struct class_family *family = family_of((PyTypeObject *)type);
  Uniqued *from = uniqued_from(family, object);
  if (!from)
    return NULL;
  bool result = is_of_class(family, (PyTypeObject *)type, from->ptr);
  Py_DECREF(from);
  return PyBool_FromLong(result);
}

static PyObject *uniqued_parse(PyObject *type, PyObject *args,
                               PyObject *keywords) {
  static char *names[] = {"asm", "context", NULL};
  const struct class_family *family = family_of((PyTypeObject *)type);
  MlirStringRef text;
  PyObject *argument = NULL, *result = NULL;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "O&|O:parse", names,
                                   as_string, &text, &argument) ||
      !check_nesting(text))
    return NULL;
  Context *context = context_from(argument);
  struct call call;
  if (context && call_begin(&call, context, CALL_LOCAL)) {
    const void *ptr = family->parse(context->handle, text);
    if (call_end(&call, ptr != NULL, "Unable to parse"))
      result = uniqued_new(family, context, ptr);
  }
  Py_XDECREF((PyObject *)context);
  return result;
}

static PyObject *maybe_downcast(PyObject *self, PyObject *Py_UNUSED(unused)) {
  return Py_NewRef(self);
}

static void uniqued_dealloc(Uniqued *self) {
  PyTypeObject *type = Py_TYPE((PyObject *)self);
  PyObject_GC_UnTrack(self);
  Py_DECREF(self->context);
  PyObject_GC_Del(self);
  Py_DECREF(type);
}

static int uniqued_traverse(Uniqued *self, visitproc visit, void *arg) {
  Py_VISIT(Py_TYPE((PyObject *)self));
  Py_VISIT(self->context);
  return 0;
}

static PyObject *uniqued_str(PyObject *self) {
  struct byte_buffer text = {0};
  family_of(Py_TYPE(self))->print(((Uniqued *)self)->ptr, &text);
  return buffer_to_str(&text);
}

static PyObject *uniqued_repr(PyObject *self) {
  PyObject *name = PyType_GetName(Py_TYPE(self));
  PyObject *text = name ? PyUnicode_FromFormat("%U(%S)", name, self) : NULL;
  Py_XDECREF(name);
  return text;
}

static PyObject *uniqued_compare(PyObject *a, PyObject *b, int comparison) {
  if (!PyObject_TypeCheck(b, family_of(Py_TYPE(a))->type))
    return Py_NewRef(Py_NotImplemented);
  return comparison_result(((Uniqued *)a)->ptr == ((Uniqued *)b)->ptr,
                           comparison);
}

static Py_hash_t uniqued_hash(Uniqued *self) { return hash_address(self->ptr); }

PyObject *uniqued_get_context(PyObject *self, void *Py_UNUSED(closure)) {
  return Py_NewRef((PyObject *)((Uniqued *)self)->context);
}

PyObject *uniqued_get_capsule(PyObject *self, void *Py_UNUSED(closure)) {
  return host_export(((Uniqued *)self)->context, NULL,
                     family_of(Py_TYPE(self))->kind, ((Uniqued *)self)->ptr);
}

static bool add_subclass(PyObject *module, const struct class_family *family,
                         struct subclass *subclass) {
  PyType_Slot slots[16] = {{Py_tp_doc, (void *)subclass->doc},
                           {Py_tp_new, uniqued_cast},
                           {Py_tp_dealloc, uniqued_dealloc},
                           {Py_tp_traverse, uniqued_traverse}};
  size_t count = 4;
  if (subclass->properties)
    slots[count++] = (PyType_Slot){Py_tp_getset, subclass->properties};
  if (subclass->methods)
    slots[count++] = (PyType_Slot){Py_tp_methods, subclass->methods};
  for (const PyType_Slot *slot = subclass->slots; slot && slot->slot; slot++)
    slots[count++] = *slot;
  subclass->type = add_class(module, subclass->name, sizeof(Uniqued),
                             Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_BASETYPE, slots,
                             subclass->base ? (subclass - subclass->base)->type
                                            : family->type);
  return subclass->type != NULL;
}

bool add_family(PyObject *module, struct class_family *family) {
  static PyMethodDef methods[] = {
      {"parse", KEYWORDS(uniqued_parse) | METH_CLASS,
       "parse($type, asm, context=None)\n--\n\n"
       "Parses its text form. Raises MLIRError if that is ill-formed."},
      {"isinstance", is_instance, METH_O | METH_CLASS,
       "isinstance($type, other, /)\n--\n\n"
       "Whether `other` can be cast to this class."},
      {"maybe_downcast", maybe_downcast, METH_NOARGS,
       "maybe_downcast($self)\n--\n\n"
       "This object, which has its most specific class already."},
      {0},
  };
  PyType_Slot slots[] = {
      {Py_tp_doc, (void *)family->doc},
      {Py_tp_new, uniqued_cast},
      {Py_tp_dealloc, uniqued_dealloc},
      {Py_tp_traverse, uniqued_traverse},
      {Py_tp_str, uniqued_str},
      {Py_tp_repr, family->parse ? uniqued_repr : uniqued_str},
      {Py_tp_richcompare, uniqued_compare},
      {Py_tp_hash, uniqued_hash},
      {Py_tp_getset, family->properties},
      {Py_tp_methods, family->methods ? family->methods : methods},
      {0},
  };
  family->type =
      add_class(module, family->name, sizeof(Uniqued),
                Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_BASETYPE, slots, NULL);
  if (!family->type)
    return false;
  families[family_count++] = family;
  for (size_t i = 0; i < family->count; i++)
    if (!add_subclass(module, family, &family->subclasses[i]))
      return false;
  return true;
}
