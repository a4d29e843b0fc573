#include "compiler/ir/objects.h"
#include "compiler/system.h"
#include <ar.h>
#include <llvm-c/Core.h>
#include <llvm-c/Object.h>
#include <string.h>

static void add_matching(GPtrArray *found, LLVMBinaryRef object, const char *name) {
  LLVMSectionIteratorRef section = LLVMObjectFileCopySectionIterator(object);
  if (!section) return;
  for (; !LLVMObjectFileIsSectionIteratorAtEnd(object, section); LLVMMoveToNextSection(section))
    if (g_strcmp0(LLVMGetSectionName(section), name) == 0)
      g_ptr_array_add(found,
                      g_bytes_new(LLVMGetSectionContents(section), LLVMGetSectionSize(section)));
  LLVMDisposeSectionIterator(section);
}

static bool is_elf(LLVMBinaryRef binary) {
  return LLVMBinaryGetType(binary) == LLVMBinaryTypeELF64L;
}

/* Whatever LLVM cannot read is left for the linker to judge. */
static void add_from_object(GPtrArray *found, const char *bytes, size_t size, const char *name) {
  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bytes, size, "", false);
  char *error = NULL;
  LLVMBinaryRef binary = LLVMCreateBinary(buffer, NULL, &error);
  if (binary && is_elf(binary)) add_matching(found, binary, name);
  if (binary) LLVMDisposeBinary(binary);
  LLVMDisposeMessage(error);
  LLVMDisposeMemoryBuffer(buffer);
}

/* LLVM's C API cannot list an archive's members. Each is a header, its bytes, and padding to an
 * even offset. */
static void add_from_archive(GPtrArray *found, const char *bytes, size_t size, const char *name) {
  for (size_t at = SARMAG; at + sizeof(struct ar_hdr) <= size;) {
    const struct ar_hdr *header = (const struct ar_hdr *)(bytes + at);
    g_autofree char *digits = g_strndup(header->ar_size, sizeof header->ar_size);
    at += sizeof *header;
    size_t length = MIN(g_ascii_strtoull(digits, NULL, 10), size - at);
    add_from_object(found, bytes + at, length, name);
    at += length + length % 2;
  }
}

GPtrArray *read_sections(const char *path, const char *name) {
  GPtrArray *found = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  g_autoptr(GBytes) file = read_file(path);
  gsize size;
  const char *bytes = g_bytes_get_data(file, &size);
  if (size >= SARMAG && memcmp(bytes, ARMAG, SARMAG) == 0)
    add_from_archive(found, bytes, size, name);
  else if (size)
    add_from_object(found, bytes, size, name);
  return found;
}
