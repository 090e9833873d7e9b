// Asking the built-in interfaces about an op. opfx/_interfaces.py is the front.

#include "provider.h"

#include "mlir-c/Opfx/Access.h"
#include "mlir-c/Opfx/Aliasing.h"
#include "mlir-c/Opfx/Sync.h"

/// What a query gathers while it has no GIL.
struct findings {
  MlirOperation op;
  /// An array of the query's own kind of item.
  struct buffer items;
};

static void add_item(struct findings *findings, const void *item, size_t size) {
  buffer_add(mlirStringRefCreate(item, size), &findings->items);
}

#define ITEMS(findings, Type, item)                                            \
  for (Type *item = (Type *)(findings)->items.data;                            \
       item &&                                                                 \
       (char *)item < (findings)->items.data + (findings)->items.length;       \
       item++)

struct query {
  OpfxOutcome (*ask)(struct findings *findings);
  /// Makes Python's answer; returns null if `lease` is. Frees what items hold.
  PyObject *(*convert)(Lease *lease, struct findings *findings);
  /// Whether what is reported for an unknown answer is worth having.
  bool answers_when_unknown;
};

static PyObject *run_query(PyObject *object, const struct query *query) {
  View *op = operation_from(object);
  struct call call;
  if (!op || !call_begin_on(&call, op, CALL_READ)) {
    Py_XDECREF((PyObject *)op);
    return NULL;
  }
  struct findings findings = {.op = view_op(op)};
  PyThreadState *state = PyEval_SaveThread();
  OpfxOutcome outcome = query->ask(&findings);
  PyEval_RestoreThread(state);
  bool ok =
      call_end(&call, outcome != OpfxOutcomeFailed, "A provider failed") &&
      (!findings.items.failed || PyErr_NoMemory()) && view_check(op);
  bool known = outcome == OpfxOutcomeKnown || query->answers_when_unknown;
  PyObject *answer = query->convert(ok && known ? op->lease : NULL, &findings);
  free(findings.items.data);
  Py_DECREF(op);
  return ok && !known ? Py_NewRef(unknown_answer) : answer;
}

//===----------------------------------------------------------------------===//
// Effects: a list of MemoryEffectInstance
//===----------------------------------------------------------------------===//

static void add_effects(intptr_t count, MlirMemoryEffectInstance *instances,
                        void *user) {
  struct findings *findings = user;
  for (intptr_t i = 0; i < count; i++) {
    MlirMemoryEffectInstance copy = mlirMemoryEffectInstanceClone(instances[i]);
    findings->items.failed |= !copy.ptr;
    add_item(findings, &copy, sizeof copy);
    if (findings->items.failed)
      mlirMemoryEffectInstanceDestroy(copy);
  }
}

static OpfxOutcome ask_effects(struct findings *findings) {
  return opfxMemoryEffectsQuery(findings->op, add_effects, findings);
}

static PyObject *convert_effects(Lease *lease, struct findings *findings) {
  PyObject *list = lease ? PyList_New(0) : NULL;
  ITEMS(findings, MlirMemoryEffectInstance, instance) {
    if (list && !list_take(list, wrap_effect_instance(lease, *instance)))
      Py_CLEAR(list);
    mlirMemoryEffectInstanceDestroy(*instance);
  }
  return list;
}

static PyObject *query_effects(PyObject *Py_UNUSED(module), PyObject *op) {
  return run_query(op, &(struct query){ask_effects, convert_effects, true});
}

//===----------------------------------------------------------------------===//
// Speculatability: an int
//===----------------------------------------------------------------------===//

static OpfxOutcome ask_speculatability(struct findings *findings) {
  MlirSpeculatability result;
  OpfxOutcome outcome = opfxSpeculatabilityQuery(findings->op, &result);
  add_item(findings, &result, sizeof result);
  return outcome;
}

static PyObject *convert_speculatability(Lease *lease,
                                         struct findings *findings) {
  return lease ? PyLong_FromLong(*(MlirSpeculatability *)findings->items.data)
               : NULL;
}

static PyObject *query_speculatability(PyObject *Py_UNUSED(module),
                                       PyObject *op) {
  return run_query(
      op, &(struct query){ask_speculatability, convert_speculatability, true});
}

//===----------------------------------------------------------------------===//
// Access: None, or (kind, memory, value, indices, ignored, resource, address)
//===----------------------------------------------------------------------===//

struct found_access {
  OpfxAccess access;
  MlirAttribute addressing;
  /// An array of intptr_t, and the names with a zero byte after each.
  struct buffer indices, ignored;
};

static void add_access(const OpfxAccess *access, void *user) {
  struct findings *findings = user;
  struct found_access found = {
      .access = *access,
      .addressing = opfxAccessGetAddressingAttributes(findings->op, access)};
  buffer_add(mlirStringRefCreate((const char *)access->indices,
                                 access->numIndices * sizeof(intptr_t)),
             &found.indices);
  for (intptr_t i = 0; i < access->numIgnoredAttributes; i++) {
    buffer_add(access->ignoredAttributes[i], &found.ignored);
    buffer_add(mlirStringRefCreate("", 1), &found.ignored);
  }
  add_item(findings, &found, sizeof found);
  if (findings->items.failed) {
    free(found.indices.data);
    free(found.ignored.data);
  }
}

static OpfxOutcome ask_access(struct findings *findings) {
  return opfxAccessQuery(findings->op, add_access, findings);
}

static PyObject *convert_access(Lease *lease, struct findings *findings) {
  struct found_access *found = (struct found_access *)findings->items.data;
  if (!found)
    return lease ? Py_NewRef(Py_None) : NULL;
  const OpfxAccess *access = &found->access;
  PyObject *answer =
      lease
          ? Py_BuildValue(
                "(innNNNN)", access->kind, (Py_ssize_t)access->memory,
                (Py_ssize_t)access->value, buffer_to_bytes(&found->indices),
                buffer_to_str(&found->ignored), wrap_resource(access->resource),
                wrap_attribute(lease->context, found->addressing))
          : NULL;
  free(found->indices.data);
  free(found->ignored.data);
  return answer;
}

static PyObject *query_access(PyObject *Py_UNUSED(module), PyObject *op) {
  return run_query(op, &(struct query){ask_access, convert_access, false});
}

//===----------------------------------------------------------------------===//
// Aliasing: a list of (kind, result, operand, symbol)
//===----------------------------------------------------------------------===//

static void add_alias(const OpfxAlias *alias, void *findings) {
  add_item(findings, alias, sizeof *alias);
}

static OpfxOutcome ask_aliases(struct findings *findings) {
  return opfxAliasingQuery(findings->op, add_alias, findings);
}

static PyObject *convert_aliases(Lease *lease, struct findings *findings) {
  PyObject *list = lease ? PyList_New(0) : NULL;
  ITEMS(findings, OpfxAlias, alias) {
    if (list &&
        !list_take(list, Py_BuildValue(
                             "(innN)", alias->kind, (Py_ssize_t)alias->result,
                             (Py_ssize_t)alias->operand,
                             wrap_attribute(lease->context, alias->symbol))))
      Py_CLEAR(list);
  }
  return list;
}

static PyObject *query_aliases(PyObject *Py_UNUSED(module), PyObject *op) {
  return run_query(op, &(struct query){ask_aliases, convert_aliases, false});
}

//===----------------------------------------------------------------------===//
// Synchronisation: None, or (minimum, maximum, barrier, convergent)
//===----------------------------------------------------------------------===//

static void add_sync(const OpfxSync *sync, void *findings) {
  add_item(findings, sync, sizeof *sync);
}

static OpfxOutcome ask_sync(struct findings *findings) {
  return opfxSyncQuery(findings->op, add_sync, findings);
}

static PyObject *convert_sync(Lease *lease, struct findings *findings) {
  const OpfxSync *sync = (OpfxSync *)findings->items.data;
  if (!lease)
    return NULL;
  return sync ? Py_BuildValue("(iiii)", sync->minScope, sync->maxScope,
                              sync->barrier, sync->convergent)
              : Py_NewRef(Py_None);
}

static PyObject *query_sync(PyObject *Py_UNUSED(module), PyObject *op) {
  return run_query(op, &(struct query){ask_sync, convert_sync, false});
}

static PyObject *has_interface(PyObject *Py_UNUSED(module), PyObject *args) {
  PyObject *object;
  OpfxInterface interface;
  if (!PyArg_ParseTuple(args, "OO&", &object, as_interface, &interface))
    return NULL;
  View *op = operation_from(object);
  PyObject *has =
      op && view_check_real(op, "a query")
          ? PyBool_FromLong(opfxOperationHasInterface(view_op(op), interface))
          : NULL;
  Py_XDECREF((PyObject *)op);
  return has;
}

bool query_init(PyObject *module) {
  static PyMethodDef functions[] = {
      {"has_interface", has_interface, METH_VARARGS, NULL},
      {"query_effects", query_effects, METH_O, NULL},
      {"query_speculatability", query_speculatability, METH_O, NULL},
      {"query_access", query_access, METH_O, NULL},
      {"query_aliases", query_aliases, METH_O, NULL},
      {"query_sync", query_sync, METH_O, NULL},
      {0},
  };
  return !PyModule_AddFunctions(module, functions);
}
