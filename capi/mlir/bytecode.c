// The format is in MLIR's BytecodeFormat.md.

#include "mlir/bytecode.h"

#include "support/text.h"

#define MAGIC STR("ML\xefR")

enum {
  SECTION_ENTRIES = 2,
  SECTION_ENTRY_SIZES = 3,
  SECTION_IS_ALIGNED = 0x80
};

/// Past the end, there is nothing to take and every number is zero.
struct byte_reader {
  const char *at, *end;
};

static struct byte_reader take(struct byte_reader *from, uint64_t size) {
  const char *begin = from->at;
  from->at = size < (uint64_t)(from->end - begin) ? begin + size : from->end;
  return (struct byte_reader){begin, from->at};
}

static uint64_t take_fixed(struct byte_reader *from, size_t size) {
  struct byte_reader bytes = take(from, size);
  uint64_t value = 0;
  while (bytes.end > bytes.at)
    value = value << 8 | (unsigned char)*--bytes.end;
  return value;
}

/// The zeros at the low end of the first byte count the bytes that follow.
static uint64_t take_number(struct byte_reader *from) {
  unsigned first = (unsigned)take_fixed(from, 1);
  if (!first)
    return take_fixed(from, 8);
  unsigned more = (unsigned)__builtin_ctz(first);
  return (take_fixed(from, more) << 8 | first) >> (more + 1);
}

bool is_bytecode(MlirStringRef source) {
  return str_starts_with(source, MAGIC);
}

void bytecode_each_text(MlirStringRef bytecode, MlirStringCallback callback,
                        void *user) {
  struct byte_reader file = {bytecode.data, bytecode.data + bytecode.length};
  struct byte_reader entries = take(&file, 0), sizes = entries;
  take(&file, MAGIC.length);
  take_number(&file); // The version, and then the producer's name.
  while (take_fixed(&file, 1))
    continue;
  while (file.at < file.end) {
    uint64_t id = take_fixed(&file, 1), size = take_number(&file);
    uint64_t alignment = id & SECTION_IS_ALIGNED ? take_number(&file) : 0;
    if (alignment)
      take(&file, -(uint64_t)(file.at - bytecode.data) % alignment);
    struct byte_reader section = take(&file, size);
    if ((id & ~SECTION_IS_ALIGNED) == SECTION_ENTRIES)
      entries = section;
    else if ((id & ~SECTION_IS_ALIGNED) == SECTION_ENTRY_SIZES)
      sizes = section;
  }

  take_number(&sizes); // How many attributes there are, and how many types.
  take_number(&sizes);
  while (sizes.at < sizes.end) {
    take_number(&sizes); // The dialect of a group.
    for (uint64_t n = take_number(&sizes); n && sizes.at < sizes.end; n--) {
      uint64_t size_and_flag = take_number(&sizes);
      struct byte_reader entry = take(&entries, size_and_flag >> 1);
      if (!(size_and_flag & 1))
        callback(mlirStringRefCreate(entry.at, (size_t)(entry.end - entry.at)),
                 user);
    }
  }
}
