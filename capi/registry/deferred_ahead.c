#include "registry/deferred_ahead.h"

#include "registry/query.h"

static MlirWalkResult start(MlirOperation op, void *unused) {
  query_start(op);
  return MlirWalkResultAdvance;
}

void deferred_start_ahead(MlirPassManager passes, MlirOperation root) {
  if (!query_start_matters(mlirOperationGetContext(root)))
    return;
  struct text pipeline = {0};
  mlirPrintPassPipeline(mlirPassManagerGetAsOpPassManager(passes), text_sink,
                        &pipeline);
  if (strstr(text_get(&pipeline).data, "opfx-"))
    mlirOperationWalk(root, start, NULL, MlirWalkPreOrder);
  text_free(&pipeline);
}
