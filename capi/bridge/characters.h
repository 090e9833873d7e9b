// Counting characters, and printing a user's text so that it stays text.
//
// Text is UTF-8, in which a byte that is not valid counts as one character.

#ifndef OPFX_BRIDGE_CHARACTERS_H
#define OPFX_BRIDGE_CHARACTERS_H

#include "mlir-c/Support.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Takes up to `count` characters off `*rest`, and returns how many.
size_t bridge_skip_characters(MlirStringRef *rest, size_t count);

/// The first character of `text`; negative if its bytes are not valid.
int32_t bridge_code_point(MlirStringRef text);

/// Prints `text` as one line: a tab as a space, and each byte of any other
/// unprintable character as MLIR does, such as `\0A`.
void bridge_print_escaped(MlirStringRef text, MlirStringCallback callback,
                          void *user);

/// Prints one printable word that a POSIX shell reads as `text`.
void bridge_print_shell_word(MlirStringRef text, MlirStringCallback callback,
                             void *user);

/// Prints `line`, a line break, and `^~~` under `marked`, which is a part of
/// the line and may be empty. A long line is cut around the caret.
void bridge_print_excerpt(MlirStringRef line, MlirStringRef marked,
                          unsigned tab_stop, MlirStringCallback callback,
                          void *user);

#ifdef __cplusplus
}
#endif

#endif
