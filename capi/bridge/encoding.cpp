#include "bridge/encoding.h"

#include "bridge/characters.h"
#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using llvm::endianness;
using llvm::StringRef;
using llvm::UTF32;

/// The encoding to name in a refusal; null if `bytes` are not to be refused.
static const char *refusedEncoding(StringRef bytes) {
  if (bytes.starts_with(StringRef("\xFF\xFE\0\0", 4)) ||
      bytes.starts_with(StringRef("\0\0\xFE\xFF", 4)))
    return "UTF-32";
  // Both languages start in ASCII. MLIR skips a zero byte, so one proves
  // nothing.
  if (bytes.size() < 4 || !bytes.take_front(2).contains('\0') ||
      !bytes.drop_front(2).contains('\0'))
    return nullptr;
  if (bytes[0])
    return bytes[2] || bytes[3] ? "UTF-16LE" : "UTF-32LE";
  if (bytes[1])
    return "UTF-16BE";
  return !bytes[2] && bytes[3] ? "UTF-32BE" : nullptr;
}

/// Returns the end of the output, which takes up to three bytes for each unit.
static char *convertUTF16(StringRef bytes, char *out, decoded &result) {
  endianness order = bytes[0] == '\xFF' ? endianness::little : endianness::big;
  for (size_t at = 0; at < bytes.size();) {
    // The converter wants its units aligned, and in the machine's order.
    llvm::UTF16 units[64];
    size_t count = std::min(std::size(units), (bytes.size() - at) / 2);
    for (size_t i = 0; i < count; i++)
      units[i] =
          llvm::support::endian::read16(bytes.data() + at + 2 * i, order);
    const llvm::UTF16 *from = units;
    auto *to = reinterpret_cast<llvm::UTF8 *>(out);
    ConvertUTF16toUTF8(&from, units + count, &to, to + 3 * count,
                       llvm::strictConversion);
    out = reinterpret_cast<char *>(to);
    if (from == units) {
      if (result.outcome == DECODING_DONE)
        result.damage = at;
      result.outcome = DECODING_DAMAGED;
      llvm::ConvertCodePointToUTF8(UNI_REPLACEMENT_CHAR, out);
      from++;
    }
    at += 2 * static_cast<size_t>(from - units);
  }
  return out;
}

decoded bridge_decode(MlirStringRef bytes, void *(*allocate)(size_t)) {
  StringRef text = bytes.length ? unwrap(bytes) : "";
  decoded result = {};
  result.encoding = refusedEncoding(text);
  if (result.encoding) {
    result.outcome = DECODING_REFUSED;
    return result;
  }
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()})) {
    result.memory = allocate(3 * (text.size() / 2 + 1));
    if (!result.memory) {
      result.outcome = DECODING_OUT_OF_MEMORY;
      return result;
    }
    auto *start = static_cast<char *>(result.memory);
    text = StringRef(start, convertUTF16(text, start, result) - start);
  }
  result.text = bridge_skip_byte_order_marks(wrap(text));
  return result;
}

MlirStringRef bridge_skip_byte_order_marks(MlirStringRef utf8) {
  StringRef text = unwrap(utf8);
  while (text.consume_front("\xEF\xBB\xBF")) {
  }
  return wrap(text);
}

/// The command writes a new file beside the old one, so that nothing is lost.
static std::string conversionCommand(StringRef encoding, StringRef name) {
  std::string command = "iconv -f " + encoding.str() + " -t UTF-8";
  if (name == "-" || !llvm::sys::fs::is_regular_file(name))
    return command;
  auto append = [](MlirStringRef part, void *string) {
    *static_cast<std::string *>(string) += unwrap(part);
  };
  StringRef extension = llvm::sys::path::extension(name);
  std::string converted =
      (name.drop_back(extension.size()) + ".utf8" + extension).str();
  command += " < ";
  bridge_print_shell_word(wrap(name), append, &command);
  command += " > ";
  bridge_print_shell_word(wrap(StringRef(converted)), append, &command);
  return command;
}

void bridge_emit_decoding_error(MlirContext context, MlirStringRef name,
                                const decoded *decoded) {
  mlir::InFlightDiagnostic error = mlir::emitError(
      mlir::FileLineColLoc::get(unwrap(context), unwrap(name), 0, 0));
  if (decoded->outcome == DECODING_REFUSED)
    error << "this looks like " << decoded->encoding
          << ", and opfx reads UTF-8, or UTF-16 with a byte-order mark\n"
             "hint: convert it with: "
          << conversionCommand(decoded->encoding, unwrap(name));
  else if (decoded->outcome == DECODING_DAMAGED)
    error << "invalid UTF-16 at byte " << decoded->damage;
  else
    error << "out of memory";
}
