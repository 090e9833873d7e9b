// MemoryEffect, MemoryEffectInstance and opfx.UNKNOWN.

#include "providers/providers.h"

#include "mlir-c/BuiltinAttributes.h"

PyObject *unknown_answer;
static PyTypeObject *EffectType, *InstanceType;

static PyObject *unknown_repr(PyObject *Py_UNUSED(self)) {
  return PyUnicode_FromString("opfx.UNKNOWN");
}

static bool add_unknown(PyObject *module) {
  PyType_Slot slots[] = {
      {Py_tp_doc, "The type of opfx.UNKNOWN, the answer of a provider that "
                  "does not know."},
      {Py_tp_repr, unknown_repr},
      {0},
  };
  PyTypeObject *type =
      add_class(module, "opfx.Unknown", sizeof(PyObject), 0, slots, NULL);
  unknown_answer = type ? PyType_GenericAlloc(type, 0) : NULL;
  return !PyModule_AddObjectRef(module, "UNKNOWN", unknown_answer);
}

//===----------------------------------------------------------------------===//
// MemoryEffect
//===----------------------------------------------------------------------===//

// No enum.Enum, whose members are slow to look up.
typedef struct Effect {
  PyObject ob_base;
  MlirMemoryEffect handle;
  const char *name;
} Effect;

static Effect *effects[4];

static PyObject *effect_repr(Effect *self) {
  return PyUnicode_FromFormat("MemoryEffect.%s", self->name);
}

static PyObject *effect_name(PyObject *self, void *Py_UNUSED(closure)) {
  return PyUnicode_FromString(((Effect *)self)->name);
}

static bool add_effects(PyObject *module) {
  static const struct {
    const char *name;
    MlirMemoryEffect (*get)(void);
  } kinds[] = {{"Allocate", mlirMemoryEffectsAllocateGet},
               {"Free", mlirMemoryEffectsFreeGet},
               {"Read", mlirMemoryEffectsReadGet},
               {"Write", mlirMemoryEffectsWriteGet}};
  static PyGetSetDef properties[] = {
      {"name", effect_name, NULL, "Such as 'Read'.", NULL},
      {0},
  };
  PyType_Slot slots[] = {
      {Py_tp_doc, "A kind of effect: Allocate, Free, Read or Write."},
      {Py_tp_repr, effect_repr},
      {Py_tp_getset, properties},
      {0},
  };
  EffectType =
      add_class(module, "opfx.ir.MemoryEffect", sizeof(Effect), 0, slots, NULL);
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    if (!EffectType ||
        !(effects[i] = (Effect *)PyType_GenericAlloc(EffectType, 0)) ||
        PyObject_SetAttrString((PyObject *)EffectType, kinds[i].name,
                               (PyObject *)effects[i]))
      return false;
    effects[i]->handle = kinds[i].get();
    effects[i]->name = kinds[i].name;
  }
  return true;
}

//===----------------------------------------------------------------------===//
// MemoryEffectInstance
//===----------------------------------------------------------------------===//

typedef struct Instance {
  PyObject ob_base;
  Effect *effect;
  /// At most one of these three is set. `operand` is an OpOperand.
  View *operand;
  PyObject *value, *symbol;
  PyObject *parameters;
  MlirSideEffectResource resource;
  int stage;
  bool on_full_region;
  bool tracked;
} Instance;

static MlirSideEffectResource default_resource;

/// As for views, the memory of a callback's few instances is reused.
static Instance *spare_instances[8];
static size_t spare_instance_count;

static Instance *instance_alloc(Effect *effect) {
  Instance *self =
      spare_instance_count
          ? (Instance *)PyObject_Init(
                (PyObject *)spare_instances[--spare_instance_count],
                InstanceType)
          : PyObject_GC_New(Instance, InstanceType);
  if (self)
    *self = (Instance){.ob_base = self->ob_base,
                       .effect = effect,
                       .resource = default_resource};
  return self;
}

/// Shows it to the collector, unless nothing in it can lead back to it.
static PyObject *instance_finish(Instance *self) {
  self->tracked =
      self->value || self->symbol || self->parameters ||
      (self->operand && self->operand->lease->kind != LEASE_CALLBACK);
  if (self->tracked)
    PyObject_GC_Track(self);
  return (PyObject *)self;
}

static void instance_dealloc(Instance *self) {
  if (self->tracked)
    PyObject_GC_UnTrack(self);
  Py_XDECREF((PyObject *)self->operand);
  Py_XDECREF(self->value);
  Py_XDECREF(self->symbol);
  Py_XDECREF(self->parameters);
  if (spare_instance_count < COUNT_OF(spare_instances))
    spare_instances[spare_instance_count++] = self;
  else
    PyObject_GC_Del(self);
  Py_DECREF(InstanceType);
}

static int instance_traverse(Instance *self, visitproc visit, void *arg) {
  Py_VISIT(InstanceType);
  Py_VISIT(self->operand);
  Py_VISIT(self->value);
  Py_VISIT(self->symbol);
  Py_VISIT(self->parameters);
  return 0;
}

static bool set_target(Instance *self, PyObject *target) {
  if (Py_IS_TYPE(target, view_types[VIEW_OPERAND])) {
    self->operand = (View *)Py_NewRef(target);
    return view_check(self->operand);
  }
  if (is_value_view(target)) {
    self->value = Py_NewRef(target);
    return view_check((View *)target);
  }
  if (target == Py_None)
    return true;
  if (PyObject_TypeCheck(target, attribute_family.type) ||
      PyObject_HasAttrString(target, "_CAPIPtr")) {
    if (PyObject_HasAttrString(target, "uses"))
      return (self->value = (PyObject *)value_from(target)) != NULL;
    Uniqued *symbol = uniqued_from(&attribute_family, target);
    self->symbol = (PyObject *)symbol;
    if (!symbol || mlirAttributeIsASymbolRef((MlirAttribute){symbol->ptr}))
      return symbol != NULL;
  }
  raise_expected("the target to be op.op_operands[i], a result, a block "
                 "argument, a symbol reference or None",
                 target);
  return false;
}

static PyObject *instance_new(PyTypeObject *Py_UNUSED(type), PyObject *args,
                              PyObject *keywords) {
  static char *names[] = {
      "effect",   "target", "parameters", "stage", "effect_on_full_region",
      "resource", NULL};
  PyObject *effect, *target = Py_None, *parameters = Py_None;
  int stage = 0, on_full_region = 0;
  MlirSideEffectResource resource = {NULL};
  Py_ssize_t count = Py_SIZE(args);
  // Parsing by format would take longer than all the rest of a callback.
  if (!keywords && (count == 1 || count == 2)) {
    effect = PyTuple_GetItem(args, 0);
    target = count == 2 ? PyTuple_GetItem(args, 1) : Py_None;
  } else if (!PyArg_ParseTupleAndKeywords(
                 args, keywords, "O|O$OipO&:MemoryEffectInstance", names,
                 &effect, &target, &parameters, &stage, &on_full_region,
                 as_resource, &resource)) {
    return NULL;
  }
  if (!Py_IS_TYPE(effect, EffectType))
    return raise_expected("a MemoryEffect", effect);
  Instance *self = instance_alloc((Effect *)effect);
  if (!self)
    return NULL;
  self->stage = stage;
  self->on_full_region = on_full_region;
  if (resource.ptr)
    self->resource = resource;
  if (set_target(self, target) &&
      (parameters == Py_None || (self->parameters = (PyObject *)uniqued_from(
                                     &attribute_family, parameters))))
    return instance_finish(self);
  Py_DECREF(self);
  return NULL;
}

/// Stores `object` unless it is None. False if it is null.
static bool set_field(PyObject **field, PyObject *object) {
  if (object == Py_None)
    Py_DECREF(object);
  else
    *field = object;
  return object != NULL;
}

PyObject *wrap_effect_instance(Lease *lease, MlirMemoryEffectInstance from) {
  MlirTypeID kind =
      mlirMemoryEffectGetEffectID(mlirMemoryEffectInstanceGetEffect(from));
  Effect *effect = effects[COUNT_OF(effects) - 1];
  for (size_t i = 0; i < COUNT_OF(effects); i++)
    if (mlirMemoryEffectGetEffectID(effects[i]->handle).ptr == kind.ptr)
      effect = effects[i];
  Instance *self = instance_alloc(effect);
  if (!self)
    return NULL;
  self->stage = mlirMemoryEffectInstanceGetStage(from);
  self->on_full_region = mlirMemoryEffectInstanceGetEffectOnFullRegion(from);
  self->resource = mlirMemoryEffectInstanceGetResource(from);
  Context *context = lease->context;
  if (set_field(&self->value,
                wrap_value(lease, mlirMemoryEffectInstanceGetValue(from))) &&
      set_field(&self->symbol,
                wrap_attribute(context,
                               mlirMemoryEffectInstanceGetSymbolRef(from))) &&
      set_field(
          &self->parameters,
          wrap_attribute(context, mlirMemoryEffectInstanceGetParameters(from))))
    return instance_finish(self);
  Py_DECREF(self);
  return NULL;
}

/// The first operand of `op` that is `value`; or null.
static MlirOpOperand operand_for(MlirOperation op, MlirValue value) {
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++)
    if (mlirOperationGetOperand(op, i).ptr == value.ptr)
      return mlirOperationGetOpOperand(op, i);
  return (MlirOpOperand){NULL};
}

bool report_effect(PyObject *object, MlirOperation op,
                   MlirMemoryEffectInstancesCallback callback, void *user) {
  if (!Py_IS_TYPE(object, InstanceType))
    return raise_expected("each effect to be a MemoryEffectInstance", object);
  const Instance *self = (Instance *)object;
  MlirOpOperand operand = {NULL};
  MlirValue value = {NULL};
  MlirAttribute symbol = {NULL}, parameters = {NULL};
  if ((self->operand && !view_check(self->operand)) ||
      (self->symbol &&
       !uniqued_in_context(mlirOperationGetContext(op), &attribute_family,
                           self->symbol, &symbol)) ||
      (self->parameters &&
       !uniqued_in_context(mlirOperationGetContext(op), &attribute_family,
                           self->parameters, &parameters)))
    return false;
  if (self->operand)
    operand.ptr = self->operand->ptr;
  if (self->value) {
    View *view = value_from(self->value);
    if (!view)
      return false;
    value = view_value(view);
    Py_DECREF(view);
    // As upstream, op.operands[i] may stand for op.op_operands[i].
    if (value_parent(value).ptr != op.ptr)
      operand = operand_for(op, value);
  }

#define TAIL parameters, self->stage, self->on_full_region, self->resource
  MlirMemoryEffect effect = self->effect->handle;
  MlirMemoryEffectInstance instance;
  if (operand.ptr)
    instance =
        mlirMemoryEffectInstanceCreateForOpOperand(effect, operand, TAIL);
  else if (symbol.ptr)
    instance = mlirMemoryEffectInstanceCreateForSymbol(effect, symbol, TAIL);
  else if (!value.ptr)
    instance = mlirMemoryEffectInstanceCreate(effect, TAIL);
  else if (mlirValueIsAOpResult(value))
    instance = mlirMemoryEffectInstanceCreateForOpResult(effect, value, TAIL);
  else
    instance =
        mlirMemoryEffectInstanceCreateForBlockArgument(effect, value, TAIL);
#undef TAIL
  if (!instance.ptr)
    return PyErr_NoMemory();
  callback(1, &instance, user);
  mlirMemoryEffectInstanceDestroy(instance);
  return true;
}

static PyObject *or_none(PyObject *object) {
  return Py_NewRef(object ? object : Py_None);
}

#define INSTANCE_GETTER(name, expression)                                      \
  static PyObject *instance_##name(PyObject *object,                           \
                                   void *Py_UNUSED(closure)) {                 \
    const Instance *self = (Instance *)object;                                 \
    return expression;                                                         \
  }

INSTANCE_GETTER(effect, Py_NewRef((PyObject *)self->effect))
INSTANCE_GETTER(resource, wrap_resource(self->resource))
INSTANCE_GETTER(stage, PyLong_FromLong(self->stage))
INSTANCE_GETTER(on_full_region, PyBool_FromLong(self->on_full_region))
INSTANCE_GETTER(parameters, or_none(self->parameters))
INSTANCE_GETTER(symbol, or_none(self->symbol))
INSTANCE_GETTER(value,
                self->operand
                    ? PyObject_GetAttrString((PyObject *)self->operand, "value")
                    : or_none(self->value))

static PyObject *instance_repr(Instance *self) {
  PyObject *target = self->operand ? (PyObject *)self->operand
                     : self->value ? self->value
                                   : self->symbol;
  return call_python("opfx._interfaces.upstream", "describe_effect", "(OO)",
                     self, target ? target : Py_None);
}

static bool add_instances(PyObject *module) {
  static PyGetSetDef properties[] = {
      {"effect", instance_effect, NULL, "The MemoryEffect.", NULL},
      {"resource", instance_resource, NULL, "The SideEffectResource.", NULL},
      {"stage", instance_stage, NULL, "Orders the effects of one op.", NULL},
      {"effect_on_full_region", instance_on_full_region, NULL,
       "Whether it concerns all of its target.", NULL},
      {"parameters", instance_parameters, NULL, "An Attribute, or None.", NULL},
      {"value", instance_value, NULL, "The Value that it acts on, or None.",
       NULL},
      {"symbol_ref", instance_symbol, NULL,
       "The symbol that it acts on, or None.", NULL},
      {0},
  };
  PyType_Slot slots[] = {
      {Py_tp_doc,
       "MemoryEffectInstance(effect, target=None, *, parameters=None, stage=0, "
       "effect_on_full_region=False, resource=None)\n--\n\n"
       "One effect of one op.\n\n"
       "The target is op.op_operands[i], a result, a block argument or a\n"
       "symbol reference. With none, the effect may concern anything in the\n"
       "resource, which by default is SideEffectResource.Default."},
      {Py_tp_new, instance_new},
      {Py_tp_dealloc, instance_dealloc},
      {Py_tp_traverse, instance_traverse},
      {Py_tp_repr, instance_repr},
      {Py_tp_getset, properties},
      {0},
  };
  default_resource = mlirSideEffectsDefaultResourceGet();
  InstanceType = add_class(module, "opfx.ir.MemoryEffectInstance",
                           sizeof(Instance), Py_TPFLAGS_HAVE_GC, slots, NULL);
  return InstanceType != NULL;
}

bool effects_init(PyObject *module) {
  return add_unknown(module) && add_effects(module) && add_instances(module);
}
