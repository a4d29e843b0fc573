#include "compiler/driver/device_link.h"
#include "compiler/driver/pipeline.h"
#include "compiler/ir/objects.h"
#include "compiler/system.h"
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>

#define SECTION ".cuemu.rdc"
#define MAGIC "\177cuemu-rdc\1\2\3\4\5"

enum { FORMAT = 2, IDENTITY_LENGTH = 32 };

/* The start of each piece of the section, followed by `size` bytes of bitcode. A piece without
 * bitcode says that the object already holds that unit's compiled code. */
typedef struct {
  char magic[sizeof MAGIC];
  uint32_t format, debug, line_info, architecture, size;
  char identity[IDENTITY_LENGTH];
} Header;

/* Adds a piece to the object's section, which the final link drops. */
static void embed(Module module, Header header, const void *bitcode) {
  memcpy(header.magic, MAGIC, sizeof MAGIC);
  header.format = FORMAT;
  g_autoptr(GString) bytes = g_string_new_len((const char *)&header, sizeof header);
  g_string_append_len(bytes, bitcode, header.size);
  g_autofree char *path = temporary_path("embedded"), *escaped = g_strescape(path, NULL);
  write_file(path, bytes->str, bytes->len);
  g_autofree char *assembly =
      g_strdup_printf(".pushsection " SECTION ",\"e\"\n.incbin \"%s\"\n.popsection\n", escaped);
  LLVMAppendModuleInlineAsm(module, assembly, strlen(assembly));
}

static char *unit_symbol(const Header *header) {
  return g_strdup_printf(UNIT_PREFIX "%.*s", IDENTITY_LENGTH, header->identity);
}

/* clang renames a static variable once it sees the host use it, and leaves the kernels before that
 * with the old name. */
static void unify_static_variables(Module device) {
  g_autoptr(GPtrArray) stale = g_ptr_array_new();
  EACH_GLOBAL(global, device) {
    const char *name = name_of(global), *suffix = g_strrstr(name, "__static__");
    g_autofree char *old_name = suffix ? g_strndup(name, suffix - name) : NULL;
    Value old = suffix ? LLVMGetNamedGlobal(device, old_name) : NULL;
    if (!old) continue;
    LLVMReplaceAllUsesWith(old, global);
    g_ptr_array_add(stale, old);
  }
  EACH_ITEM(Value, old, stale) LLVMDeleteGlobal(old);
}

char *embed_device_code(Module host, Module device, DeviceOptions options) {
  unify_static_variables(device);
  g_autofree char *limit = g_strdup_printf("%u", options.max_registers);
  EACH_FUNCTION(function, device) {
    if (options.max_registers && !LLVMIsDeclaration(function))
      set_function_tag(function, MAX_REGISTERS_TAG, limit);
  }
  LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(device);
  const char *bytes = LLVMGetBufferStart(bitcode);
  size_t size = LLVMGetBufferSize(bitcode);
  g_autofree char *sum =
      g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, size);
  Header header = {.debug = options.debug,
                   .line_info = options.line_info,
                   .architecture = options.architecture,
                   .size = size};
  memcpy(header.identity, sum, IDENTITY_LENGTH);
  embed(host, header, bytes);
  LLVMDisposeMemoryBuffer(bitcode);
  return unit_symbol(&header);
}

typedef struct {
  Header header;
  const char *bitcode, *path;
} Piece;

/* A partial link (ld -r) joins the sections of several objects into one. */
static void split_section(GBytes *section, const char *path, GArray *pieces) {
  gsize size;
  const char *bytes = g_bytes_get_data(section, &size);
  for (gsize at = 0; at < size;) {
    Piece piece = {.path = path};
    if (size - at >= sizeof(Header)) memcpy(&piece.header, bytes + at, sizeof(Header));
    at += sizeof(Header);
    if (memcmp(piece.header.magic, MAGIC, sizeof MAGIC) != 0 || piece.header.format != FORMAT ||
        piece.header.size > size - at)
      fail("'%s' is damaged, or from another version of cuemu; build it again", path);
    piece.bitcode = bytes + at;
    g_array_append_val(pieces, piece);
    at += piece.header.size;
  }
}

static bool is_needed(const GArray *pieces, guint at) {
  const Piece *all = (const Piece *)pieces->data;
  for (guint i = 0; i < pieces->len; i++)
    if (memcmp(all[i].header.identity, all[at].header.identity, IDENTITY_LENGTH) == 0 &&
        (i < at || !all[i].header.size))
      return false;
  return true;
}

static Module parse(const Piece *piece) {
  LLVMMemoryBufferRef buffer =
      LLVMCreateMemoryBufferWithMemoryRangeCopy(piece->bitcode, piece->header.size, piece->path);
  Module module;
  if (LLVMParseBitcodeInContext2(context, buffer, &module))
    fail("the device code in '%s' is damaged; build it again", piece->path);
  LLVMDisposeMemoryBuffer(buffer);
  return module;
}

static void export_unit(Module module, Header header) {
  g_autofree char *name = unit_symbol(&header);
  Value unit = LLVMGetNamedGlobal(module, UNIT_SYMBOL);
  LLVMSetVisibility(LLVMAddAlias2(module, LLVMGlobalGetValueType(unit), 0, unit, name),
                    LLVMHiddenVisibility);
  header.size = 0;
  embed(module, header, "");
}

Module link_device_code(const GPtrArray *files, DeviceOptions options) {
  g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(Piece));
  g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  EACH_ITEM(const char *, path, files) {
    GPtrArray *sections = read_sections(path, SECTION);
    g_ptr_array_add(kept, sections); /* the pieces point into them */
    EACH_ITEM(GBytes *, section, sections) split_section(section, path, pieces);
  }
  Module whole = NULL;
  for (guint i = 0; i < pieces->len; i++) {
    const Piece *piece = &g_array_index(pieces, Piece, i);
    if (!is_needed(pieces, i)) continue;
    options.debug |= piece->header.debug;
    options.line_info |= piece->header.line_info;
    if (!whole || piece->header.architecture < options.architecture)
      options.architecture = piece->header.architecture;
    backend_start();
    if (whole)
      module_link(whole, parse(piece));
    else
      whole = parse(piece);
  }
  if (!whole) return NULL;
  whole = compile_device_code(whole, options);
  for (guint i = 0; i < pieces->len; i++)
    if (is_needed(pieces, i)) export_unit(whole, g_array_index(pieces, Piece, i).header);
  make_internal(LLVMGetNamedGlobal(whole, UNIT_SYMBOL));
  return whole;
}
