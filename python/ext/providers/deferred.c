// A request for a deferred answer, which opfx/_deferred.py takes to a loop.
//
// With MLIR's threads off a context takes no locks, so a coroutine must not use
// it while a call does. Requests are then held back until the call waits, and
// it waits for them all.

#include "providers/providers.h"

#include <time.h>

typedef struct Request {
  PyObject ob_base;
  /// Null once the request has ended.
  struct Request **link;
  struct Request *next;
  OpfxDeferredAnswer answer;
  const struct builtin *builtin;
  /// A copy of the stand-in, whose lease keeps the context.
  View *op;
  /// The call that asked, until it ends; or null.
  struct call *call;
  /// While the request is held back: what starts it. It then owns itself.
  PyObject *starter;
  /// No earlier than the cache's deadline for the same answer.
  double deadline;
  /// While set, the op is in use, and only the reader may end the request.
  bool reading;
  bool has_stray_target;
} Request;

static PyTypeObject *RequestType;
static Request *pending;

static double monotonic_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static Context *context_of(const Request *self) {
  return self->op->lease->context;
}

//===----------------------------------------------------------------------===//
// Ending
//===----------------------------------------------------------------------===//

/// Whether the caller is the one to end the request.
static bool claim_request(Request *self) {
  if (!self->link || self->reading)
    return false;
  *self->link = self->next;
  if (self->next)
    self->next->link = self->link;
  self->link = NULL;
  return true;
}

/// Lets go of the op and the context. This may be the end of `self`.
static void release_request(Request *self) {
  View *op = self->op;
  PyObject *starter = self->starter;
  self->op = NULL;
  self->starter = NULL;
  mlirBlockDestroy(mlirOperationGetBlock(view_op(op)));
  lease_close(op->lease);
  Py_DECREF(op);
  if (starter) {
    Py_DECREF(starter);
    Py_DECREF(self);
  }
}

static void abandon_request(Request *self, OpfxFailureKind kind,
                            const char *why) {
  if (!claim_request(self))
    return;
  opfxDeferredAnswerFail(self->answer, kind,
                         mlirStringRefCreateFromCString(why));
  release_request(self);
}

/// Ends a claimed request with `exception`, which its call will raise.
static void fail_with(Request *self, OpfxFailureKind kind,
                      PyObject *exception) {
  struct call *call = self->call;
  if (call && !call->exception && kind != OpfxFailureKindTransient &&
      monotonic_seconds() < self->deadline)
    call->exception = Py_NewRef(exception);
  MlirStringRef message;
  PyObject *keeper = exception_message(exception, &message);
  opfxDeferredAnswerFail(self->answer, kind, message);
  Py_XDECREF(keeper);
  release_request(self);
}

static PyObject *request_fail(PyObject *object, PyObject *exception) {
  Request *self = (Request *)object;
  if (claim_request(self))
    fail_with(self, failure_kind_of(exception), exception);
  Py_RETURN_NONE;
}

static void request_dealloc(Request *self) {
  PyObject_GC_UnTrack(self);
  abandon_request(self, OpfxFailureKindTransient,
                  "its event loop dropped the request");
  PyObject_GC_Del(self);
  Py_DECREF(RequestType);
}

/// The collector does not track a callback's lease, so the request reports the
/// lease's reference to the context.
static int request_traverse(Request *self, visitproc visit, void *arg) {
  Py_VISIT(RequestType);
  if (self->op)
    Py_VISIT(context_of(self));
  return 0;
}

/// Ends the context's requests that are overdue, or with `all` every one.
/// Returns whether some remain.
static bool expire_requests(const Context *context, bool all) {
  bool some_remain = false;
  double time = monotonic_seconds();
  for (Request *request = pending, *next; request; request = next) {
    next = request->next;
    if (context_of(request) != context)
      continue;
    // The cache reports a failure that comes after the deadline as a time-out.
    if (time >= request->deadline)
      abandon_request(request, OpfxFailureKindPermanent, "timed out");
    else if (all)
      abandon_request(request, OpfxFailureKindInterrupted, "");
    else
      some_remain = true;
  }
  return some_remain;
}

void requests_abandon(const Context *context) {
  expire_requests(context, true);
}

void requests_outlive(const struct call *call) {
  if (!pending)
    return;
  for (Request *request = pending; request; request = request->next)
    if (request->call == call)
      request->call = call->has_turn ? NULL : call->context->call;
  if (call->has_turn)
    expire_requests(call->context, !call->context->threads);
}

//===----------------------------------------------------------------------===//
// Completing
//===----------------------------------------------------------------------===//

/// Names `value` by its position in a stand-in; false if it has none.
static bool set_position(OpfxEffect *effect, MlirValue value,
                         MlirOperation op) {
  if (mlirValueIsAOpResult(value)) {
    effect->targetKind = OpfxTargetKindResult;
    effect->position = mlirOpResultGetResultNumber(value);
    return mlirOpResultGetOwner(value).ptr == op.ptr;
  }
  effect->targetKind = OpfxTargetKindOperand;
  effect->position = mlirBlockArgumentGetArgNumber(value);
  return mlirBlockArgumentGetOwner(value).ptr == mlirOperationGetBlock(op).ptr;
}

static void take_effects(intptr_t count, MlirMemoryEffectInstance *instances,
                         void *request) {
  Request *self = request;
  for (intptr_t i = 0; i < count; i++) {
    MlirMemoryEffectInstance from = instances[i];
    OpfxEffect effect = {
        .size = sizeof effect,
        .effect = mlirMemoryEffectInstanceGetEffect(from),
        .stage = mlirMemoryEffectInstanceGetStage(from),
        .effectOnFullRegion =
            mlirMemoryEffectInstanceGetEffectOnFullRegion(from),
        .symbol = mlirMemoryEffectInstanceGetSymbolRef(from),
        .parameters = mlirMemoryEffectInstanceGetParameters(from),
        .resource = mlirMemoryEffectInstanceGetResource(from)};
    MlirValue value = mlirMemoryEffectInstanceGetValue(from);
    if (effect.symbol.ptr)
      effect.targetKind = OpfxTargetKindSymbol;
    else if (value.ptr && !set_position(&effect, value, view_op(self->op)))
      self->has_stray_target = true;
    opfxDeferredAnswerAddEffect(self->answer, &effect);
  }
}

static void take_part(const void *part, void *request) {
  Request *self = request;
  opfxDeferredAnswerAdd(self->answer, self->builtin->interface, part);
}

static bool read_answer(Request *self, PyObject *answer, bool *unknown) {
  const struct builtin *builtin = self->builtin;
  if (builtin->interface.ptr == opfxSpeculatabilityInterfaceGet().ptr) {
    MlirSpeculatability result = MlirSpeculatabilityNotSpeculatable;
    bool ok = builtin->read(answer, self->op,
                            (struct answer_sink){NULL, &result, unknown});
    opfxDeferredAnswerSetSpeculatability(self->answer, result);
    return ok;
  }
  void (*take)(void) = builtin->layout ? (void (*)(void))take_part
                                       : (void (*)(void))take_effects;
  return builtin->read(answer, self->op,
                       (struct answer_sink){take, self, unknown, builtin});
}

static PyObject *request_complete(PyObject *object, PyObject *answer) {
  Request *self = (Request *)object;
  if (!self->link || self->reading)
    Py_RETURN_NONE;
  bool unknown = answer == unknown_answer;
  self->reading = true;
  bool ok = unknown || read_answer(self, answer, &unknown);
  self->reading = false;
  if (!ok)
    return NULL;
  if (self->has_stray_target) {
    abandon_request(
        self, OpfxFailureKindPermanent,
        "it reported an effect on a value that is no operand or result of "
        "this op");
  } else if (claim_request(self)) {
    (unknown ? opfxDeferredAnswerCompleteUnknown
             : opfxDeferredAnswerComplete)(self->answer);
    release_request(self);
  }
  Py_RETURN_NONE;
}

//===----------------------------------------------------------------------===//
// Starting
//===----------------------------------------------------------------------===//

/// The cache's stand-in lasts only until request_answer returns.
static MlirOperation copy_stand_in(MlirOperation op) {
  MlirBlock block = mlirBlockCreate(0, NULL, NULL);
  MlirOperation copy = mlirOperationClone(op);
  for (intptr_t i = 0; i < mlirOperationGetNumOperands(op); i++) {
    MlirType type = mlirValueGetType(mlirOperationGetOperand(op, i));
    mlirOperationSetOperand(
        copy, i,
        mlirBlockAddArgument(block, type, mlirOperationGetLocation(op)));
  }
  mlirBlockAppendOwnedOperation(block, copy);
  return copy;
}

static View *lend_copy(const View *op) {
  MlirOperation copy = copy_stand_in(view_op(op));
  Lease *lease = lease_new(LEASE_CALLBACK, op->lease->context, copy);
  View *view = lease ? view_new(lease, VIEW_OPERATION, copy.ptr) : NULL;
  if (view) {
    lease->stand_in = true;
    lease->key = Py_XNewRef(op->lease->key);
    return view;
  }
  if (lease)
    lease_close(lease);
  mlirBlockDestroy(mlirOperationGetBlock(copy));
  return NULL;
}

/// A failure to start says nothing of the signature, and is not remembered.
static void start_request(Request *self, PyObject *starter) {
  const struct call *outermost = context_of(self)->call;
  PyObject *result = PyObject_CallFunction(
      starter, "OOk", self, self->op,
      outermost ? outermost->thread_id : PyThread_get_thread_ident());
  PyObject *exception = result ? NULL : exception_take();
  if (exception && claim_request(self))
    fail_with(self, OpfxFailureKindInterrupted, exception);
  Py_XDECREF(exception);
  Py_XDECREF(result);
}

struct new_request {
  /// Null once a request has taken it over.
  OpfxDeferredAnswer answer;
  double time;
};

static bool make_request(struct python_provider *provider, View *op,
                         void *data) {
  struct new_request *asked = data;
  Context *context = provider->context;
  Request *self = (Request *)PyType_GenericAlloc(RequestType, 0);
  if (!self || !(self->op = lend_copy(op))) {
    Py_XDECREF((PyObject *)self);
    return false;
  }
  self->answer = asked->answer;
  asked->answer.ptr = NULL;
  self->builtin = provider->builtin;
  self->deadline = asked->time + provider->timeout;
  self->call = call_of_this_thread(context);
  self->next = pending;
  self->link = &pending;
  if (pending)
    pending->link = &self->next;
  pending = self;

  if (self->call && !context->threads) {
    self->starter = Py_NewRef(provider->method);
  } else {
    start_request(self, provider->method);
    Py_DECREF(self);
  }
  return true;
}

void request_answer(MlirOperation signature, OpfxDeferredAnswer answer,
                    void *provider) {
  struct new_request asked = {answer, monotonic_seconds()};
  provider_run(provider, signature, make_request, &asked);
  // No request took the answer over. A failure of the callback outranks this.
  if (asked.answer.ptr)
    opfxDeferredAnswerCompleteUnknown(answer);
}

/// The list changes while a request starts, so those to start are set aside.
static bool start_held_back(const Context *context) {
  PyObject *held = PyList_New(0);
  for (Request *request = pending; held && request; request = request->next)
    if (request->starter && context_of(request) == context &&
        PyList_Append(held, (PyObject *)request))
      Py_CLEAR(held);
  if (!held) {
    PyErr_Clear();
    return false;
  }
  for (Py_ssize_t i = PyList_Size(held); i--;) {
    Request *request = (Request *)PyList_GetItem(held, i);
    PyObject *starter = request->starter;
    if (!starter)
      continue;
    request->starter = NULL;
    start_request(request, starter);
    Py_DECREF(starter);
    Py_DECREF(request);
  }
  Py_DECREF(held);
  return true;
}

bool requests_finish(Context *context) {
  enum { FIRST_PAUSE = 20 * 1000, LONGEST_PAUSE = 2 * 1000 * 1000 };
  bool ok = start_held_back(context);
  for (long pause = FIRST_PAUSE; ok;
       pause += pause < LONGEST_PAUSE ? pause : 0) {
    PyThreadState *state = PyEval_SaveThread();
    nanosleep(&(struct timespec){0, pause}, NULL);
    PyEval_RestoreThread(state);
    if (!expire_requests(context, false))
      return true;
    ok = !wait_must_end(context);
  }
  requests_abandon(context);
  return false;
}

PyObject *requests_current_context(void) {
  return pending ? call_python("opfx._deferred", "current_context", "()")
                 : Py_NewRef(Py_None);
}

bool deferred_init(PyObject *module) {
  static PyMethodDef methods[] = {
      {"complete", request_complete, METH_O,
       "Ends the request with an answer; raises if that is junk."},
      {"fail", request_fail, METH_O, "Ends the request with an exception."},
      {0},
  };
  PyType_Slot slots[] = {
      {Py_tp_doc,
       "A deferred provider's duty to answer. Its first end counts."},
      {Py_tp_dealloc, request_dealloc},
      {Py_tp_traverse, request_traverse},
      {Py_tp_methods, methods},
      {0},
  };
  RequestType = add_class(module, "opfx._opfx.Request", sizeof(Request),
                          Py_TPFLAGS_HAVE_GC, slots, NULL);
  return RequestType != NULL;
}
