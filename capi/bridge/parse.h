// MLIR's parser, and what mlir/survey.h needs to know to prepare text for it.

#ifndef OPFX_BRIDGE_PARSE_H
#define OPFX_BRIDGE_PARSE_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The dialect whose attributes and types are stand-ins.
#define STAND_IN_DIALECT "_"
/// What MLIR's printer takes for the dialect of verbatim text.
#define VERBATIM_DIALECT "opfx_verbatim"
/// Flipped in the first byte after the dot of an op's name, so that the parser
/// takes the op as unregistered and keeps all of its properties.
enum { DISGUISE_BIT = 0x80 };

enum dialect_kind {
  /// Unknown, in a context that takes no unknown dialects.
  DIALECT_REFUSED,
  DIALECT_FOREIGN,
  DIALECT_IRDL,
  DIALECT_CPP,
};

/// Loads the dialect if the context can.
enum dialect_kind bridge_dialect_kind(MlirContext context, MlirStringRef name);

/// A dictionary with the names of the properties of the C++ op called `name`,
/// perhaps without some that are no attributes. Null if there is no such op,
/// which its dialect then accepts if the context accepts unknown dialects.
MlirAttribute bridge_property_names(MlirContext context, MlirStringRef name);

/// Whether MLIR parses `text` as an attribute or a type. Emits nothing.
bool bridge_parses(MlirContext context, MlirStringRef text);

/// Lets memrefs and, if they can, vectors hold types of unknown dialects.
void bridge_allow_foreign_elements(MlirContext context);
/// Whether a vector's elements may be other than builtin numbers.
bool bridge_vectors_are_extensible(void);
/// Whether the parser takes two attributes of dialects for one if their bodies
/// are equal.
bool bridge_parser_caches_bodies(void);

/// Where an attribute or a type stands, if that restricts what it may be.
enum stand_in_role {
  ROLE_NONE,
  ROLE_LAYOUT,
  ROLE_MEMORY_SPACE,
  ROLE_MEMREF_ELEMENT,
  ROLE_VECTOR_ELEMENT,
};

/// An attribute or type of STAND_IN_DIALECT in the edited text. It is read as
/// one that prints as `text` does. Its body has just the holes, in order.
struct stand_in {
  /// The offset of what follows the dialect's name and its `.` or `<`.
  size_t offset;
  /// In the original text.
  MlirStringRef text;
  /// The alias that it defines, if any.
  MlirStringRef alias;
  /// Parts of `text` that MLIR resolves, such as aliases.
  size_t first_hole, hole_count;
  enum stand_in_role role;
  /// `text` is builtin syntax.
  bool verbatim;
  /// The body is intact, and the dialect of `text` is to try to parse it.
  bool on_trial;
  /// Set by the parse, if the trial failed.
  bool refused;
};

/// Text that is ready for MLIR's parser.
struct prepared_text {
  /// Edited, with every line and column as it was.
  MlirStringRef text;
  struct stand_in *stand_ins;
  size_t stand_in_count;
  const MlirStringRef *holes;
  /// The keys of `dense_resource` attributes.
  const MlirStringRef *resource_keys;
  size_t resource_key_count;
  bool has_disguised_ops;
  /// Whether errors are dropped.
  bool quiet;
};

/// What a module has that MLIR would not print by itself.
struct module_extras {
  /// A `{-# ... #-}` section, or nothing.
  MlirStringRef resources;
  /// This MLIR's custom syntax could not be read back.
  bool needs_generic_form;
  /// This MLIR's bytecode could not be read back.
  bool needs_text;
};

// These do not verify, and give null for text that is ill-formed or has a
// stand-in on trial. `name` is the file in locations.

MlirModule bridge_parse_module(MlirContext context,
                               const struct prepared_text *text,
                               MlirStringRef name);
MlirAttribute bridge_parse_attribute(MlirContext context,
                                     const struct prepared_text *text);
MlirType bridge_parse_type(MlirContext context,
                           const struct prepared_text *text);

/// Also refuses regions, and attributes and types that are not held as text,
/// that nest more than `max_depth` deep.
MlirModule bridge_parse_bytecode(MlirContext context, MlirStringRef bytes,
                                 MlirStringRef name, size_t max_depth);

/// Adds to what the module has.
void bridge_add_module_extras(MlirModule module, struct module_extras more);

/// Makes opaque each op of a C++ dialect that fails to verify because of
/// something that this MLIR does not know. If `trusted`, it does so whatever
/// the cause, with a warning.
void bridge_keep_invalid_ops(MlirModule module, bool trusted);

#ifdef __cplusplus
}
#endif

#endif
