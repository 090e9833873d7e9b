#include "providers/dynamic/types.h"

#include <string.h>

_Static_assert(sizeof(size_t) == sizeof(void *) && sizeof(bool) == 1,
               "the layouts below assume these sizes");

// libffi writes a struct's size on first use unless it is given, which would
// race between threads.
static ffi_type handle_layout = {sizeof(MlirOperation), _Alignof(MlirOperation),
                                 FFI_TYPE_STRUCT,
                                 (ffi_type *[]){&ffi_type_pointer, NULL}};
static ffi_type string_layout = {
    sizeof(MlirStringRef), _Alignof(MlirStringRef), FFI_TYPE_STRUCT,
    (ffi_type *[]){&ffi_type_pointer, &ffi_type_ulong, NULL}};

#define PLAIN(type, layout) {#type, sizeof(type), &layout, false}
#define HANDLE(type) {#type, sizeof(type), &handle_layout, true}

static const struct c_type types[] = {
    [OpfxCTypeVoid] = {"void", 0, &ffi_type_void, false},
    [OpfxCTypeBool] = PLAIN(bool, ffi_type_uint8),
    [OpfxCTypeInt32] = PLAIN(int32_t, ffi_type_sint32),
    [OpfxCTypeUInt32] = PLAIN(uint32_t, ffi_type_uint32),
    [OpfxCTypeInt64] = PLAIN(int64_t, ffi_type_sint64),
    [OpfxCTypeUInt64] = PLAIN(uint64_t, ffi_type_uint64),
    [OpfxCTypeFloat] = PLAIN(float, ffi_type_float),
    [OpfxCTypeDouble] = PLAIN(double, ffi_type_double),
    [OpfxCTypePointer] = PLAIN(void *, ffi_type_pointer),
    [OpfxCTypeStringRef] = PLAIN(MlirStringRef, string_layout),
    [OpfxCTypeOperation] = HANDLE(MlirOperation),
    [OpfxCTypeValue] = HANDLE(MlirValue),
    [OpfxCTypeType] = HANDLE(MlirType),
    [OpfxCTypeAttribute] = HANDLE(MlirAttribute),
};

const struct c_type *c_type_of(OpfxCType type) {
  return (size_t)type < sizeof types / sizeof *types ? &types[type] : NULL;
}

void c_value_narrow(OpfxCType type, union c_value *value) {
  ffi_arg widened = value->widened;
  if (type == OpfxCTypeBool)
    value->boolean = (uint8_t)widened != 0;
  else if (type == OpfxCTypeInt32 || type == OpfxCTypeUInt32)
    value->word = (uint32_t)widened;
}

void c_value_return(OpfxCType type, union c_value value, void *slot) {
  if (type == OpfxCTypeBool)
    *(ffi_arg *)slot = *(const uint8_t *)&value != 0;
  else if (type == OpfxCTypeInt32)
    *(ffi_sarg *)slot = (int32_t)value.word;
  else if (type == OpfxCTypeUInt32)
    *(ffi_arg *)slot = value.word;
  else if (type != OpfxCTypeVoid)
    memcpy(slot, &value, types[type].size);
}
