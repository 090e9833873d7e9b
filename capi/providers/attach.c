// The public ways to attach and detach.

#include "mlir-c/Opfx/Deferred.h"
#include "providers/cached/cached.h"
#include "registry/registry.h"
#include "support/sized.h"

/// Fills `options` from a caller's struct, which may be older or newer.
static bool read_options(MlirContext context, const OpfxAttachOptions *given,
                         OpfxAttachOptions *options) {
  *options = (OpfxAttachOptions){.size = sizeof *options};
  if (!given)
    return true;
  enum sized_outcome outcome =
      sized_read(options, sizeof *options,
                 offsetof(OpfxAttachOptions, overrideNative) + 1, given);
  if (outcome == SIZED_MALFORMED)
    emit_error(
        mlirLocationUnknownGet(context),
        "OpfxAttachOptions.size is %zu; set it to sizeof(OpfxAttachOptions)",
        given->size);
  else if (outcome == SIZED_NEWER)
    emit_error(mlirLocationUnknownGet(context),
               "OpfxAttachOptions sets a field that needs a newer opfx");
  return outcome == SIZED_READ;
}

static bool has_cache_settings(const OpfxAttachOptions *options) {
  return options->keyAttributes || options->numKeyAttributes ||
         options->cacheLimit || options->timeoutSeconds != 0 ||
         options->isInterrupted;
}

static MlirLogicalResult attach(MlirContext context, MlirStringRef opName,
                                OpfxInterface iface, const void *provider,
                                const OpfxAttachOptions *options,
                                bool deferred) {
  OpfxAttachOptions all;
  if (!registry_may_change(context) || !read_options(context, options, &all))
    return mlirLogicalResultFailure();
  if (!iface.ptr || !provider) {
    emit_error(mlirLocationUnknownGet(context),
               "cannot attach to '%.*s': the %s is null", STR_ARG(opName),
               iface.ptr ? "provider" : "interface");
    return mlirLogicalResultFailure();
  }
  struct change change = {.op_name = opName,
                          .interface = iface.ptr,
                          .callbacks = provider,
                          .source = all.source,
                          .override_native = all.overrideNative};
  if (all.cache || deferred)
    return result_of(cached_apply(context, &change, &all, deferred));
  if (has_cache_settings(&all)) {
    emit_error(mlirLocationUnknownGet(context),
               "cannot attach to '%.*s': the options have settings for a "
               "cache, but `cache` is false",
               STR_ARG(opName));
    return mlirLogicalResultFailure();
  }
  return result_of(registry_apply(context, &change, 1));
}

MlirLogicalResult opfxAttach(MlirContext context, MlirStringRef opName,
                             OpfxInterface iface, const void *provider,
                             const OpfxAttachOptions *options) {
  return attach(context, opName, iface, provider, options, false);
}

MlirLogicalResult opfxDeferredAttach(MlirContext context, MlirStringRef opName,
                                     OpfxInterface iface,
                                     OpfxDeferredCallbacks callbacks,
                                     const OpfxAttachOptions *options) {
  return attach(context, opName, iface, &callbacks, options, true);
}

MlirLogicalResult opfxDetach(MlirContext context, MlirStringRef opName,
                             OpfxInterface iface) {
  if (!registry_may_change(context))
    return mlirLogicalResultFailure();
  if (!iface.ptr ||
      !entry_provider(registry_find(context, opName), iface.ptr)) {
    MlirStringRef name = opfxInterfaceGetName(iface);
    emit_error(mlirLocationUnknownGet(context),
               "no %.*s provider is attached to '%.*s'", STR_ARG(name),
               STR_ARG(opName));
    return mlirLogicalResultFailure();
  }
  struct change change = {.op_name = opName, .interface = iface.ptr};
  return result_of(registry_apply(context, &change, 1));
}

MlirLogicalResult opfxTraitsSet(MlirContext context, MlirStringRef opName,
                                uint32_t traits) {
  struct change change = {.op_name = opName, .traits = traits};
  return result_of(registry_apply(context, &change, 1));
}
