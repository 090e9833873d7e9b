// Loading a source of descriptions: a file of declarations, a shared library,
// or a bundled description.

#include "mlir-c/Opfx/Declare.h"

#include "providers/built_in.h"
#include "providers/declare/source.h"
#include "registry/registry.h"
#include "support/nearest.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct file {
  MlirContext context;
  /// Ends in a zero byte.
  MlirStringRef path;
  int descriptor;
  /// Zero unless it is a regular file.
  uint64_t size;
};

static bool refuse(const struct file *file, const char *reason) {
  emit_error(mlirLocationUnknownGet(file->context), "cannot load '%s': %s",
             file->path.data, reason);
  return false;
}

static bool read_at(const struct file *file, void *out, size_t size,
                    uint64_t offset) {
  return offset < file->size &&
         pread(file->descriptor, out, size, (off_t)offset) == (ssize_t)size;
}

static bool is_library(const struct file *file) {
  char magic[SELFMAG];
  return read_at(file, magic, SELFMAG, 0) && !memcmp(magic, ELFMAG, SELFMAG);
}

/// The dynamic loader maps a library unchecked, and faults on a missing part.
static bool is_cut_short(const struct file *file) {
  ElfW(Ehdr) header;
  ElfW(Phdr) segment;
  if (!read_at(file, &header, sizeof header, 0))
    return true;
  // The loader itself refuses a library for another kind of machine.
  if (header.e_phentsize != sizeof segment)
    return false;
  for (size_t i = 0; i < header.e_phnum; i++)
    if (!read_at(file, &segment, sizeof segment,
                 header.e_phoff + i * sizeof segment) ||
        segment.p_offset > file->size ||
        segment.p_filesz > file->size - segment.p_offset)
      return true;
  return false;
}

static bool load_library(const struct file *file) {
  if (is_cut_short(file))
    return refuse(file, "the shared library is cut short");
  // Without a slash, the loader would search its own paths for the name.
  struct text path = {0};
  text_printf(&path, "%s%s", strchr(file->path.data, '/') ? "" : "./",
              file->path.data);
  if (path.failed)
    return refuse(file, "out of memory");
  void *library = dlopen(path.data, RTLD_NOW | RTLD_LOCAL);
  text_free(&path);
  if (!library)
    return refuse(file, dlerror());

  // The library is never closed: providers and MLIR keep pointers into it.
  MlirLogicalResult (*init)(MlirContext);
  void *symbol = dlsym(library, "opfxInit");
  if (!symbol)
    return refuse(file, "it does not export the function "
                        "'MlirLogicalResult opfxInit(MlirContext)'");
  memcpy((void *)&init, (const void *)&symbol, sizeof init);
  return mlirLogicalResultIsSuccess(init(file->context)) ||
         refuse(file, "its opfxInit failed");
}

/// Stops once it is past the limit, since a pipe or a device may never end.
static bool read_all(const struct file *file, struct text *contents) {
  char block[1 << 14];
  while (contents->length <= SOURCE_LIMIT) {
    ssize_t got = read(file->descriptor, block, sizeof block);
    if (!got)
      break;
    if (got < 0 && errno != EINTR)
      return refuse(file, strerror(errno));
    if (got > 0)
      text_add(contents, (MlirStringRef){block, (size_t)got});
    if (contents->failed)
      return refuse(file, "out of memory");
  }
  return true;
}

static bool load_declarations(const struct file *file) {
  // Reading these as declarations would give a mistake for every line.
  if (str_ends_with(file->path, STR(".py")))
    return refuse(file, "a Python script is a source only for the opfx "
                        "command's -e; give declarations or a shared library");
  if (str_ends_with(file->path, STR(".mlir")))
    return refuse(file, "it is named as MLIR, not as declarations; IRDL "
                        "dialects have an option of their own");
  if (file->size > SOURCE_LIMIT) {
    source_refuse_size(file->context, file->path);
    return false;
  }
  struct text contents = {0};
  bool ok = read_all(file, &contents) &&
            mlirLogicalResultIsSuccess(
                opfxDeclare(file->context, text_get(&contents), file->path));
  text_free(&contents);
  return ok;
}

/// Null if there is none of that name.
static const struct embedded_text *find_bundled(const char *name) {
  for (const struct embedded_text *text = bundled_texts; text->name; text++)
    if (!strcmp(text->name, name))
      return text;
  return NULL;
}

static bool load_bundled(MlirContext context,
                         const struct embedded_text *bundled) {
  char name[64];
  (void)snprintf(name, sizeof name, "bundled %s.opfx", bundled->name);
  return mlirLogicalResultIsSuccess(
      opfxDeclare(context, (MlirStringRef){bundled->text, bundled->length},
                  mlirStringRefCreateFromCString(name)));
}

/// What is missing may have been meant as the name of a bundled description.
static bool refuse_missing(const struct file *file) {
  struct nearest nearest = {.word = file->path};
  if (str_ends_with(file->path, STR(".opfx")))
    nearest.word.length -= strlen(".opfx");
  for (const struct embedded_text *text = bundled_texts; text->name; text++)
    nearest_offer(&nearest, mlirStringRefCreateFromCString(text->name));
  struct text reason = {0};
  text_printf(&reason, "%s", strerror(ENOENT));
  if (nearest_is_close(&nearest))
    text_printf(&reason, "; did you mean the bundled description '%.*s'?",
                STR_ARG(nearest.best));
  else if (!strpbrk(file->path.data, "./"))
    for (const struct embedded_text *text = bundled_texts; text->name; text++)
      text_printf(&reason, "%s'%s'",
                  text == bundled_texts ? "; the bundled descriptions are "
                                        : ", ",
                  text->name);
  refuse(file, reason.failed ? "out of memory" : reason.data);
  text_free(&reason);
  return false;
}

static bool load_file(struct file *file) {
  if (strlen(file->path.data) != file->path.length)
    return refuse(file, "the path has a zero byte");
  // A file of that name comes first, but a folder is no file.
  const struct embedded_text *bundled = find_bundled(file->path.data);
  struct stat status;
  if (bundled && (stat(file->path.data, &status) || S_ISDIR(status.st_mode)))
    return load_bundled(file->context, bundled);
  file->descriptor = open(file->path.data, O_RDONLY | O_CLOEXEC);
  if (file->descriptor < 0)
    return errno == ENOENT ? refuse_missing(file)
                           : refuse(file, strerror(errno));
  if (!fstat(file->descriptor, &status) && S_ISREG(status.st_mode))
    file->size = (uint64_t)status.st_size;
  bool ok = is_library(file) ? load_library(file) : load_declarations(file);
  close(file->descriptor);
  return ok;
}

MlirLogicalResult opfxLoad(MlirContext context, MlirStringRef path) {
  if (!registry_may_change(context))
    return mlirLogicalResultFailure();
  struct text copy = {0};
  if (path.data)
    text_add(&copy, path);
  struct file file = {.context = context, .path = text_get(&copy)};
  if (copy.failed)
    emit_error(mlirLocationUnknownGet(context), "out of memory");
  bool ok = !copy.failed && load_file(&file);
  text_free(&copy);
  return result_of(ok);
}
