// opfx.ir.SideEffectResource.

#include "providers/providers.h"

#include "mlir-c/Opfx/Resource.h"

static PyTypeObject *ResourceType;

typedef struct Resource {
  PyObject ob_base;
  MlirSideEffectResource handle;
} Resource;

/// Resources last as long as the process, and each has one object: this maps
/// their names to them.
static PyObject *resources;
static MlirSideEffectResource default_resource;

PyObject *wrap_resource(MlirSideEffectResource resource) {
  if (!resource.ptr)
    Py_RETURN_NONE;
  // One of MLIR's own may have the name of one of the user's.
  MlirStringRef name = opfxResourceGetName(resource);
  PyObject *key = Py_BuildValue("(y#i)", STR_ARG(name),
                                opfxResourceLookup(name).ptr == resource.ptr);
  if (!key)
    return NULL;
  PyObject *object = Py_XNewRef(PyDict_GetItem(resources, key));
  if (!object && (object = PyType_GenericAlloc(ResourceType, 0))) {
    ((Resource *)object)->handle = resource;
    if (PyDict_SetItem(resources, key, object) < 0)
      Py_CLEAR(object);
  }
  Py_DECREF(key);
  return object;
}

int as_resource(PyObject *object, void *resource) {
  MlirSideEffectResource *out = resource;
  if (object != Py_None && !Py_IS_TYPE(object, ResourceType))
    return raise_expected("a SideEffectResource", object) != NULL;
  out->ptr = object == Py_None ? NULL : ((Resource *)object)->handle.ptr;
  return 1;
}

static PyObject *resource_new(PyTypeObject *Py_UNUSED(type), PyObject *args,
                              PyObject *keywords) {
  static char *names[] = {"name", "parent", "addressable", NULL};
  MlirStringRef name;
  MlirSideEffectResource parent = {NULL};
  int addressable = 1;
  if (!PyArg_ParseTupleAndKeywords(args, keywords, "O&|O&p:SideEffectResource",
                                   names, as_string, &name, as_resource,
                                   &parent, &addressable))
    return NULL;
  struct byte_buffer why = {0};
  MlirSideEffectResource resource =
      opfxResourceGet(name, parent, addressable, buffer_add, &why);
  if (resource.ptr)
    return wrap_resource(resource);
  PyObject *message = buffer_to_str(&why);
  if (message)
    PyErr_SetObject(PyExc_ValueError, message);
  Py_XDECREF(message);
  return NULL;
}

static PyObject *resource_lookup(PyObject *Py_UNUSED(type), PyObject *str) {
  MlirStringRef name;
  return as_string(str, &name) ? wrap_resource(opfxResourceLookup(name)) : NULL;
}

static PyObject *resource_name(PyObject *self, void *Py_UNUSED(closure)) {
  return str_new(opfxResourceGetName(((Resource *)self)->handle));
}

static PyObject *resource_parent(PyObject *self, void *Py_UNUSED(closure)) {
  return wrap_resource(opfxResourceGetParent(((Resource *)self)->handle));
}

static PyObject *resource_addressable(PyObject *self,
                                      void *Py_UNUSED(closure)) {
  return PyBool_FromLong(opfxResourceIsAddressable(((Resource *)self)->handle));
}

static PyObject *resource_repr(PyObject *self) {
  MlirSideEffectResource handle = ((Resource *)self)->handle;
  if (handle.ptr == default_resource.ptr)
    return PyUnicode_FromString("SideEffectResource.Default");
  PyObject *name = resource_name(self, NULL);
  PyObject *parent = name ? resource_parent(self, NULL) : NULL;
  const char *state =
      opfxResourceIsAddressable(handle) ? "" : ", addressable=False";
  PyObject *text = NULL;
  if (parent == Py_None)
    text = PyUnicode_FromFormat("SideEffectResource(%R%s)", name, state);
  else if (parent)
    text = PyUnicode_FromFormat("SideEffectResource(%R, %R%s)", name, parent,
                                state);
  Py_XDECREF(parent);
  Py_XDECREF(name);
  return text;
}

bool resource_init(PyObject *module) {
  static PyGetSetDef properties[] = {
      {"name", resource_name, NULL, "Its name.", NULL},
      {"parent", resource_parent, NULL, "What it is part of, or None.", NULL},
      {"addressable", resource_addressable, NULL,
       "Whether values may point into it; False for state.", NULL},
      {0},
  };
  static PyMethodDef methods[] = {
      {"lookup", resource_lookup, METH_O | METH_STATIC,
       "lookup(name, /)\n--\n\n"
       "The resource of that name, however it was defined; or None."},
      {0},
  };
  PyType_Slot slots[] = {
      {Py_tp_doc,
       "SideEffectResource(name, parent=None, addressable=True)\n--\n\n"
       "Memory that effects act on or, if not addressable, state that no\n"
       "value points into. One name is one resource in a process; defining\n"
       "it again in another way raises ValueError."},
      {Py_tp_new, resource_new},
      {Py_tp_repr, resource_repr},
      {Py_tp_getset, properties},
      {Py_tp_methods, methods},
      {0},
  };
  default_resource = mlirSideEffectsDefaultResourceGet();
  ResourceType = add_class(module, "opfx.ir.SideEffectResource",
                           sizeof(Resource), 0, slots, NULL);
  resources = ResourceType ? PyDict_New() : NULL;
  PyObject *object = resources ? wrap_resource(default_resource) : NULL;
  bool added = object && !PyObject_SetAttrString((PyObject *)ResourceType,
                                                 "Default", object);
  Py_XDECREF(object);
  return added;
}
