// The module opfx._opfx. The extension wraps the C API, and decides nothing.

#include "providers/providers.h"

/// The constructors go into the classes of attributes and types, so come last.
static bool (*const parts[])(PyObject *module) = {
    // runtime/
    context_init,
    analysis_init,
    crash_init,
    passes_init,
    report_init,
    source_init,
    // providers/
    answers_init,
    attach_init,
    cached_init,
    deferred_init,
    effects_init,
    interface_init,
    query_init,
    registry_init,
    resource_init,
    // ir/
    attribute_init,
    lease_init,
    location_init,
    operation_init,
    parse_init,
    type_init,
    value_init,
    constructors_init,
};

/// What the first import made. The classes are in static variables, so a
/// module that is imported again must have the same ones.
static PyObject *contents;

static void forget_contents(void) { contents = NULL; }

static int fill_module(PyObject *module) {
  // MLIR's threads take the GIL through PyGILState, which knows only that one.
  if (PyInterpreterState_GetID(PyInterpreterState_Get()) != 0) {
    PyErr_SetString(PyExc_ImportError,
                    "opfx works only in the main interpreter, and this is a "
                    "subinterpreter");
    return -1;
  }
  if (contents)
    return PyDict_Merge(PyModule_GetDict(module), contents, 0);
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    if (!parts[i](module))
      return -1;
  contents = PyDict_Copy(PyModule_GetDict(module));
  (void)Py_AtExit(forget_contents);
  return contents ? 0 : -1;
}

PyMODINIT_FUNC PyInit__opfx(void);

PyMODINIT_FUNC PyInit__opfx(void) {
  static PyModuleDef_Slot slots[] = {{Py_mod_exec, fill_module}, {0}};
  static PyModuleDef definition = {
      PyModuleDef_HEAD_INIT,
      .m_name = "opfx._opfx",
      .m_doc = "The native part of opfx. Import opfx and opfx.ir instead.",
      .m_slots = slots,
  };
  return PyModuleDef_Init(&definition);
}
