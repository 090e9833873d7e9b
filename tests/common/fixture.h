// A context that records its diagnostics, and short ways to parse, run and
// count.

#ifndef OPFX_TESTS_FIXTURE_H
#define OPFX_TESTS_FIXTURE_H

#include "check.h"

#include "mlir-c/Diagnostics.h"
#include "mlir-c/Opfx/Run.h"
#include "mlir-c/RegisterEverything.h"

struct chars {
  char data[1 << 14];
  size_t length;
};

struct fixture {
  MlirContext context;
  /// One line for each diagnostic and note: "LOCATION: MESSAGE".
  struct chars log;
  int errors;
};

static inline MlirStringRef ref(const char *text) {
  return mlirStringRefCreateFromCString(text);
}

/// An MlirStringCallback. What does not fit is dropped.
static inline void buffer_add(MlirStringRef more, void *user) {
  struct chars *buffer = user;
  if (more.length && more.length < sizeof buffer->data - buffer->length) {
    memcpy(buffer->data + buffer->length, more.data, more.length);
    buffer->length += more.length;
    buffer->data[buffer->length] = 0;
  }
}

static inline void log_line(struct chars *log, MlirDiagnostic diagnostic) {
  mlirLocationPrint(mlirDiagnosticGetLocation(diagnostic), buffer_add, log);
  buffer_add(ref(": "), log);
  mlirDiagnosticPrint(diagnostic, buffer_add, log);
  buffer_add(ref("\n"), log);
}

static inline MlirLogicalResult record(MlirDiagnostic diagnostic, void *user) {
  struct fixture *f = user;
  f->errors += mlirDiagnosticGetSeverity(diagnostic) == MlirDiagnosticError;
  log_line(&f->log, diagnostic);
  for (intptr_t i = 0; i < mlirDiagnosticGetNumNotes(diagnostic); i++)
    log_line(&f->log, mlirDiagnosticGetNote(diagnostic, i));
  return mlirLogicalResultSuccess();
}

static inline void fixture_clear_log(struct fixture *f) {
  f->log.data[0] = 0;
  f->log.length = 0;
  f->errors = 0;
}

/// All of MLIR's dialects and passes; unregistered dialects allowed.
static inline void fixture_open(struct fixture *f, bool threads) {
  static bool passes_registered;
  if (!passes_registered)
    mlirRegisterAllPasses();
  passes_registered = true;
  MlirDialectRegistry dialects = mlirDialectRegistryCreate();
  mlirRegisterAllDialects(dialects);
  f->context = mlirContextCreateWithRegistry(dialects, threads);
  mlirDialectRegistryDestroy(dialects);
  mlirContextSetAllowUnregisteredDialects(f->context, true);
  mlirContextAttachDiagnosticHandler(f->context, record, f, NULL);
  fixture_clear_log(f);
}

static inline void fixture_close(struct fixture *f) {
  mlirContextDestroy(f->context);
}

static inline MlirModule parse(struct fixture *f, const char *text) {
  MlirModule module = mlirModuleCreateParse(f->context, ref(text));
  if (mlirModuleIsNull(module))
    check_failed(__FILE__, __LINE__, f->log.data);
  return module;
}

/// `pipeline` has no outer builtin.module(...).
static inline bool run_pipeline(struct fixture *f, MlirModule module,
                                const char *pipeline) {
  MlirPassManager passes = mlirPassManagerCreate(f->context);
  if (mlirLogicalResultIsFailure(mlirOpPassManagerAddPipeline(
          mlirPassManagerGetAsOpPassManager(passes), ref(pipeline), buffer_add,
          &f->log)))
    check_failed(__FILE__, __LINE__, f->log.data);
  MlirLogicalResult result =
      opfxPassManagerRunOnOp(passes, mlirModuleGetOperation(module), true);
  mlirPassManagerDestroy(passes);
  return mlirLogicalResultIsSuccess(result);
}

struct search {
  const char *name;
  int count;
  MlirOperation first;
};

static inline MlirWalkResult search_visit(MlirOperation op, void *user) {
  struct search *search = user;
  if (mlirStringRefEqual(mlirIdentifierStr(mlirOperationGetName(op)),
                         ref(search->name)) &&
      !search->count++)
    search->first = op;
  return MlirWalkResultAdvance;
}

static inline struct search search_in(MlirOperation root, const char *name) {
  struct search search = {name, 0, {NULL}};
  mlirOperationWalk(root, search_visit, &search, MlirWalkPreOrder);
  return search;
}

static inline int count_ops(MlirModule module, const char *name) {
  return search_in(mlirModuleGetOperation(module), name).count;
}

static inline MlirOperation find_op(MlirModule module, const char *name) {
  struct search search = search_in(mlirModuleGetOperation(module), name);
  if (!search.count)
    check_failed(__FILE__, __LINE__, name);
  return search.first;
}

#endif
