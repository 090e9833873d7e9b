// Not a test by itself: native providers and callers for
// tests/providers/test_interface.py, which loads this as a library.

#include "mlir-c/Opfx/Dynamic.h"
#include "mlir-c/Opfx/Sync.h"

#include <dlfcn.h>

static OpfxMethod find_method(const char *interface) {
  return opfxInterfaceGetMethod(
      opfxInterfaceLookup(mlirStringRefCreateFromCString(interface)), 0);
}

/// `echo_NAME` returns its argument. `relay_NAME` passes it to the provider of
/// the interface py.EchoNAME, with a direct call, and returns what that does.
#define CROSSING(Name, T)                                                      \
  T echo_##Name(MlirOperation op, T value, void *user) { return value; }       \
  T relay_##Name(MlirOperation op, T value, void *user) {                      \
    OpfxCall call;                                                             \
    T result = ((T (*)(MlirOperation, T, void *))opfxCallBegin(                \
        &call, find_method("py.Echo" #Name), op))(op, value, call.userData);   \
    opfxCallEnd(&call, (void *)&result);                                       \
    return result;                                                             \
  }

CROSSING(Bool, bool)
CROSSING(Int32, int32_t)
CROSSING(UInt32, uint32_t)
CROSSING(Int64, int64_t)
CROSSING(UInt64, uint64_t)
CROSSING(Float, float)
CROSSING(Double, double)
CROSSING(Pointer, void *)
CROSSING(String, MlirStringRef)
CROSSING(Operation, MlirOperation)
CROSSING(Value, MlirValue)
CROSSING(Type, MlirType)
CROSSING(Attribute, MlirAttribute)

bool holds_gil(MlirOperation op, void *user) {
  int (*check)(void);
  *(void **)&check = dlsym(RTLD_DEFAULT, "PyGILState_Check");
  return !check || check();
}

void no_effects(MlirOperation op, MlirMemoryEffectInstancesCallback callback,
                void *data, void *user) {
  if (holds_gil(op, user))
    opfxAnswerFail(mlirStringRefCreateFromCString("called with the GIL"));
}

MlirSpeculatability speculatable(MlirOperation op, void *user) {
  return MlirSpeculatabilitySpeculatable;
}

void convergent(MlirOperation op, OpfxSyncCallback callback, void *data,
                void *user) {
  callback(&(OpfxSync){.size = sizeof(OpfxSync), .convergent = true}, data);
}

/// Fits every built-in interface whose method takes a callback.
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
void gives_up(MlirOperation op, OpfxFunction callback, void *data, void *user) {
  opfxAnswerFail(mlirStringRefCreateFromCString("no table"));
}
