#include "bridge/claim.hpp"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Interfaces/ViewLikeInterface.h"
#include "llvm/Config/llvm-config.h"

#include <atomic>

using namespace mlir;
using namespace opfx;
using MemoryEffects::EffectInstance;
using SideEffects::Resource;

namespace {

/// Its TypeID is its own address, which tells it from MLIR's resources.
class NamedResource final : public Resource {
public:
  NamedResource(StringRef name, const void *data)
      : Resource(TypeID::getFromOpaquePointer(this)), name(name), data(data) {}
  StringRef getName() override { return name; }

  static NamedResource *from(Resource *resource) {
    return resource->getResourceID().getAsOpaquePointer() == resource
               ? static_cast<NamedResource *>(resource)
               : nullptr;
  }

  StringRef name;
  const void *data;
};

/// Each shared library may have its own instance of one of MLIR's resources.
/// The first that is seen stands for them all.
Resource *canonical(Resource *resource) {
  if (isa<SideEffects::DefaultResource>(resource))
    return SideEffects::DefaultResource::get();
  if (NamedResource::from(resource))
    return resource;
  static std::atomic<Resource *> seen[256];
  for (auto &slot : seen) {
    Resource *first = slot.load();
    if (!first && slot.compare_exchange_strong(first, resource))
      return resource;
    if (first->getResourceID() == resource->getResourceID())
      return first;
  }
  return resource;
}

MemoryEffects::Effect *toMlir(effect_kind kind) {
  switch (kind) {
  case EFFECT_ALLOCATE:
    return MemoryEffects::Allocate::get();
  case EFFECT_FREE:
    return MemoryEffects::Free::get();
  case EFFECT_READ:
    return MemoryEffects::Read::get();
  case EFFECT_WRITE:
    break;
  }
  return MemoryEffects::Write::get();
}

EffectInstance toMlir(const effect_instance &from) {
  auto on = [&](auto... target) {
    return EffectInstance(toMlir(from.kind), target..., unwrap(from.parameters),
                          from.stage, from.full_region,
                          static_cast<Resource *>(from.resource.ptr));
  };
  switch (from.target_kind) {
  case TARGET_OPERAND:
    return on(unwrap(from.target.operand));
  case TARGET_RESULT:
    return on(cast<OpResult>(unwrap(from.target.value)));
  case TARGET_BLOCK_ARGUMENT:
    return on(cast<BlockArgument>(unwrap(from.target.value)));
  case TARGET_SYMBOL:
    return on(cast<SymbolRefAttr>(unwrap(from.target.symbol)));
  case TARGET_NONE:
    break;
  }
  return on();
}

effect_instance fromMlir(const EffectInstance &from) {
  effect_instance to = {};
  MemoryEffects::Effect *kind = from.getEffect();
  to.kind = isa<MemoryEffects::Read>(kind)       ? EFFECT_READ
            : isa<MemoryEffects::Allocate>(kind) ? EFFECT_ALLOCATE
            : isa<MemoryEffects::Free>(kind)     ? EFFECT_FREE
                                                 : EFFECT_WRITE;
  if (OpOperand *operand = from.getEffectValue<OpOperand *>()) {
    to.target_kind = TARGET_OPERAND;
    to.target.operand = wrap(operand);
  } else if (Value value = from.getValue()) {
    to.target_kind =
        isa<OpResult>(value) ? TARGET_RESULT : TARGET_BLOCK_ARGUMENT;
    to.target.value = wrap(value);
  } else if (Attribute symbol = from.getSymbolRef()) {
    to.target_kind = TARGET_SYMBOL;
    to.target.symbol = wrap(symbol);
  }
  to.resource.ptr = canonical(from.getResource());
  to.parameters = wrap(from.getParameters());
  to.stage = from.getStage();
  to.full_region = from.getEffectOnFullRegion();
  return to;
}

static_assert(static_cast<int>(Speculation::NotSpeculatable) ==
                  MlirSpeculatabilityNotSpeculatable &&
              static_cast<int>(Speculation::Speculatable) ==
                  MlirSpeculatabilitySpeculatable &&
              static_cast<int>(Speculation::RecursivelySpeculatable) ==
                  MlirSpeculatabilityRecursivelySpeculatable);

template <typename Interface> struct Model : Interface::Concept {
  const claim *owner;
};

void askEffects(const MemoryEffectOpInterface::Concept *model, Operation *op,
                SmallVectorImpl<EffectInstance> &effects) {
  const claim *owner =
      static_cast<const Model<MemoryEffectOpInterface> *>(model)->owner;
  struct Reply {
    SmallVectorImpl<EffectInstance> &effects;
    size_t before;
  } reply{effects, effects.size()};
  owner->hooks->effects(
      wrap(op), owner->data,
      [](const void *one, void *user) {
        auto &[all, before] = *static_cast<Reply *>(user);
        if (one)
          all.push_back(toMlir(*static_cast<const effect_instance *>(one)));
        else
          all.truncate(before);
      },
      &reply);
}

Speculation::Speculatability
askSpeculatability(const ConditionallySpeculatable::Concept *model,
                   Operation *op) {
  const claim *owner =
      static_cast<const Model<ConditionallySpeculatable> *>(model)->owner;
  return static_cast<Speculation::Speculatability>(
      owner->hooks->speculatability(wrap(op), owner->data));
}

/// While opfx's model is in place, the native one waits in the row `hidden`.
template <typename Interface>
void route(claim &owner, bool &routed, bool on, Row hidden,
           typename Interface::Concept methods) {
  if (routed == on)
    return;
  routed = on;
  ModelTable models(owner.name);
  TypeID id = Interface::getInterfaceID();
  if (on) {
    models.put(rowID(hidden), models.take(id));
    models.putCopy(id, Model<Interface>{methods, &owner});
  } else {
    free(models.take(id));
    models.put(id, models.take(rowID(hidden)));
  }
}

/// For the lookup, which is protected.
template <typename Interface> struct OpenInterface : Interface {
  using Interface::getInterfaceFor;
};

/// Null if there is none. The caller calls its methods directly, since an
/// Interface asserts that its model is the one in the op's table.
template <typename Interface>
const typename Interface::Concept *
nativeModel(Operation *op, bool claim::*routed, Row hidden) {
  const claim *owner = findClaim(op->getName());
  if (!owner || !(owner->*routed))
    return OpenInterface<Interface>::getInterfaceFor(op);
  return static_cast<typename Interface::Concept *>(
      ModelTable(op->getName()).find(rowID(hidden)));
}

} // namespace

void opfx::routeEffects(claim &owner, bool on) {
  route<MemoryEffectOpInterface>(owner, owner.effects, on, Row::HiddenEffects,
                                 {askEffects});
}

void opfx::routeSpeculatability(claim &owner, bool on) {
  route<ConditionallySpeculatable>(owner, owner.speculatability, on,
                                   Row::HiddenSpeculatability,
                                   {askSpeculatability});
}

MlirTypeID mlirMemoryEffectsOpInterfaceTypeID() {
  return wrap(MemoryEffectOpInterface::getInterfaceID());
}

MlirTypeID mlirConditionallySpeculatableOpInterfaceTypeID() {
  return wrap(ConditionallySpeculatable::getInterfaceID());
}

MlirTypeID bridge_effect_id(effect_kind kind) {
  return wrap(toMlir(kind)->getEffectID());
}

MlirSideEffectResource bridge_default_resource() {
  return {static_cast<Resource *>(SideEffects::DefaultResource::get())};
}

MlirSideEffectResource bridge_resource_create(MlirStringRef name,
                                              const void *data) {
  return {static_cast<Resource *>(new (std::nothrow)
                                      NamedResource(unwrap(name), data))};
}

void bridge_resource_destroy(MlirSideEffectResource resource) {
  delete static_cast<Resource *>(resource.ptr);
}

const void *bridge_resource_data(MlirSideEffectResource resource) {
  auto *named = NamedResource::from(static_cast<Resource *>(resource.ptr));
  return named ? named->data : nullptr;
}

MlirStringRef bridge_resource_name(MlirSideEffectResource resource) {
  return wrap(static_cast<Resource *>(resource.ptr)->getName());
}

bool bridge_native_effects(MlirOperation op, part_sink sink, void *user) {
  const auto *model = nativeModel<MemoryEffectOpInterface>(
      unwrap(op), &claim::effects, Row::HiddenEffects);
  if (!model)
    return false;
  SmallVector<EffectInstance, 4> effects;
  model->getEffects(model, unwrap(op), effects);
  for (const EffectInstance &instance : effects) {
    effect_instance converted = fromMlir(instance);
    sink(&converted, user);
  }
  return true;
}

bool bridge_native_speculatability(MlirOperation op,
                                   MlirSpeculatability *result) {
  const auto *model = nativeModel<ConditionallySpeculatable>(
      unwrap(op), &claim::speculatability, Row::HiddenSpeculatability);
  if (model)
    *result = static_cast<MlirSpeculatability>(
        model->getSpeculatability(model, unwrap(op)));
  return model != nullptr;
}

intptr_t bridge_view_source(MlirOperation op) {
  Operation *operation = unwrap(op);
  auto view = dyn_cast<ViewLikeOpInterface>(operation);
  if (!view || !operation->getNumResults())
    return -1;
#if LLVM_VERSION_MAJOR >= 22
  if (view.getViewDest() != operation->getResult(0))
    return -1;
#endif
  Value source = view.getViewSource();
  for (OpOperand &operand : operation->getOpOperands())
    if (operand.get() == source)
      return operand.getOperandNumber();
  return -1;
}
