#include "bridge/characters.h"

#include "mlir/CAPI/Support.h"
#include "mlir/CAPI/Utils.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Unicode.h"

using llvm::StringRef;
using mlir::detail::CallbackOstream;

/// `rest` is not empty.
static StringRef takeCharacter(StringRef &rest) {
  unsigned size =
      llvm::getUTF8SequenceSize(rest.bytes_begin(), rest.bytes_end());
  StringRef character = rest.take_front(std::max(size, 1U));
  rest = rest.drop_front(character.size());
  return character;
}

size_t bridge_skip_characters(MlirStringRef *rest, size_t count) {
  StringRef text = unwrap(*rest);
  size_t taken = 0;
  for (; taken < count && !text.empty(); taken++)
    takeCharacter(text);
  *rest = wrap(text);
  return taken;
}

int32_t bridge_code_point(MlirStringRef text) {
  const llvm::UTF8 *start = unwrap(text).bytes_begin();
  llvm::UTF32 point = 0;
  llvm::ConversionResult result = llvm::convertUTF8Sequence(
      &start, start + text.length, &point, llvm::strictConversion);
  return result == llvm::conversionOK ? static_cast<int32_t>(point) : -1;
}

static bool isPrintable(StringRef character) {
  int32_t point = bridge_code_point(wrap(character));
  return point >= 0 && llvm::sys::unicode::isPrintable(point);
}

void bridge_print_escaped(MlirStringRef text, MlirStringCallback callback,
                          void *user) {
  CallbackOstream out(callback, user);
  for (StringRef rest = unwrap(text); !rest.empty();) {
    StringRef character = takeCharacter(rest);
    if (character == "\t")
      out << ' ';
    else if (isPrintable(character))
      out << character;
    else
      printEscapedString(character, out);
  }
}

// LLVM's printArg leaves a semicolon or a backquote for the shell to run.
void bridge_print_shell_word(MlirStringRef text, MlirStringCallback callback,
                             void *user) {
  CallbackOstream out(callback, user);
  auto isPlain = [](char c) {
    return llvm::isAlnum(c) || StringRef("+-./_").contains(c);
  };
  StringRef rest = unwrap(text);
  StringRef quote = !rest.empty() && all_of(rest, isPlain) ? "" : "'";
  out << quote;
  while (!rest.empty()) {
    StringRef character = takeCharacter(rest);
    if (character == "'")
      out << "'\\''";
    else if (isPrintable(character))
      out << character;
    else
      for (unsigned byte : character.bytes())
        out << llvm::format("'$'\\%03o''", byte);
  }
  out << quote;
}

void bridge_print_excerpt(MlirStringRef line, MlirStringRef marked,
                          unsigned tab_stop, MlirStringCallback callback,
                          void *user) {
  constexpr size_t width = 400;
  // More than can be shown, so that the work does not grow with the line.
  constexpr size_t reach = UNI_MAX_UTF8_BYTES_PER_CODE_POINT * (width + 1);
  auto offset = static_cast<size_t>(marked.data - line.data);
  StringRef rest =
      unwrap(line).slice(offset - std::min(offset, reach), offset + reach);

  llvm::SmallVector<StringRef> cells;
  size_t caret = 0, markedEnd = 0;
  while (!rest.empty()) {
    StringRef character = takeCharacter(rest);
    if (character == "\t")
      cells.append(tab_stop - cells.size() % tab_stop, " ");
    else
      cells.push_back(isPrintable(character) ? character : "\uFFFD");
    if (character.begin() < marked.data)
      caret = cells.size();
    if (character.begin() < marked.data + marked.length)
      markedEnd = cells.size();
  }

  size_t begin = cells.size() > width ? caret - std::min(caret, width / 2) : 0;
  size_t end = std::min(begin + width, cells.size());
  StringRef lead = begin ? "..." : "";
  CallbackOstream out(callback, user);
  out << lead << join(cells.begin() + begin, cells.begin() + end, "")
      << (end < cells.size() ? "...\n" : "\n");
  out.indent(lead.size() + caret - begin) << '^';
  for (size_t i = caret + 1; i < std::min(markedEnd, end); i++)
    out << '~';
}
