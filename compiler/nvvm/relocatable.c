#include "compiler/nvvm/relocatable.h"
#include "abi/module_file.h"
#include "base/text.h"
#include "compiler/ir/pointers.h"
#include "compiler/nvvm/listing.h"
#include "compiler/nvvm/nvvm.h"
#include "compiler/system.h"
#include <errno.h>
#include <stdio.h>

/* The files may be gone by the time of the link, so their texts travel as metadata. */
#define TEXTS "cuemu.texts"

static Value text_node(const char *text) {
  return LLVMMetadataAsValue(context, LLVMMDStringInContext2(context, text, strlen(text)));
}

static void embed_texts(Module device) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  EACH_FUNCTION(function, device) {
    EACH_INSTRUCTION(instruction, function) {
      const CuemuFile *file = site_at(LLVMInstructionGetDebugLoc(instruction)).file;
      if (!file || !file->text || !g_hash_table_add(seen, (void *)file)) continue;
      LLVMAddNamedMetadataOperand(
          device, TEXTS,
          LLVMMDNodeInContext(context, VALUES(text_node(file->name), text_node(file->path),
                                              text_node(file->text))));
    }
  }
}

static char *text_at(Value node, unsigned at) {
  unsigned length;
  const char *text = LLVMGetMDString(operand(node, at), &length);
  return g_strndup(text, length);
}

static void restore_texts(Module part) {
  g_autoptr(GPtrArray) nodes = named_nodes(part, TEXTS);
  EACH_ITEM(Value, node, nodes)
  sites_add_file((CuemuFile){text_at(node, 0), text_at(node, 1), text_at(node, 2)});
}

void write_relocatable(Module device, const char *output) {
  embed_texts(device);
  g_autofree char *text = g_strconcat(RELOCATABLE_START RELOCATABLE_PART RELOCATABLE_CLANG "\n",
                                      LLVMPrintModuleToString(device), NULL);
  write_file(output, text, strlen(text));
}

static void add_part(Module *whole, Module part) {
  if (*whole)
    module_link(*whole, part);
  else
    *whole = part;
}

static void change_linkage(Module part, LLVMLinkage from, LLVMLinkage to) {
  EACH_FUNCTION(function, part) {
    if (LLVMGetLinkage(function) == from) LLVMSetLinkage(function, to);
  }
}

/* Ends `part` after the line that says who made it, and returns its IR. */
static char *split_part(char *part) {
  char *code = strchr(part, '\n'), *next_file = strstr(part, "\n//");
  if (!code) fail("a part of the relocatable code is cut short");
  if (next_file) *next_file = '\0';
  *code = '\0';
  return code + 1;
}

/* Linking would drop a function that nothing uses yet, although a later part may. */
static void add_nvvm_part(Module *nvvm, Module part) {
  change_linkage(part, LLVMLinkOnceODRLinkage, LLVMWeakODRLinkage);
  add_part(nvvm, part);
}

static void read_part(char *text, Module *nvvm, Module *whole) {
  char *code = split_part(text);
  if (g_str_has_prefix(text, RELOCATABLE_NVVM)) {
    add_nvvm_part(nvvm, nvvm_read(code, text));
    return;
  }
  Module part = module_parse(code);
  restore_texts(part);
  add_part(whole, part);
}

static char *read_code(const char *path) {
  g_autofree char *text = text_read(path, NULL);
  if (!text) fail("cannot read '%s': %s", path, g_strerror(errno));
  char *code = without_listings(text);
  if (!g_str_has_prefix(code, RELOCATABLE_START) || !strstr(code, "\n" RELOCATABLE_PART))
    fail("'%s' is not relocatable code from this cuemu-nvcc; NVIDIA's is not supported", path);
  return code;
}

Module read_relocatable(const char *path) {
  g_autofree char *text = read_code(path);
  g_auto(GStrv) parts = g_strsplit(text, "\n" RELOCATABLE_PART, -1);
  Module nvvm = NULL, whole = NULL;
  for (char **part = parts + 1; *part; part++) read_part(*part, &nvvm, &whole);
  if (!nvvm) return whole;
  change_linkage(nvvm, LLVMWeakODRLinkage, LLVMLinkOnceODRLinkage);
  nvvm_simplify(nvvm);
  add_part(&whole, nvvm);
  nvvm_link_libdevice(whole);
  return whole;
}

void write_listing(const char *path, const char *output) {
  g_autofree char *text = read_code(path);
  g_auto(GStrv) parts = g_strsplit(text, "\n" RELOCATABLE_PART, -1);
  Module nvvm = NULL;
  for (char **part = parts + 1; *part; part++) {
    if (!g_str_has_prefix(*part, RELOCATABLE_NVVM))
      fail("'%s' was made from CUDA C++, of which cuemu makes no PTX; use -cubin", path);
    const char *code = split_part(*part);
    add_nvvm_part(&nvvm, nvptx_read(code, *part));
  }
  /* For a debugger, Numba compiles each function alone, and nothing here would use it. */
  if (!g_regex_match_simple(" -g( |$)", parts[1], G_REGEX_RAW, 0))
    change_linkage(nvvm, LLVMWeakODRLinkage, LLVMLinkOnceODRLinkage);
  g_autofree char *ptx = nvptx_compile(nvvm, parts[1]), *listing = listing_of(ptx, text);
  write_file(output, listing, strlen(listing));
}

void print_named_symbols(Module device) {
  for (unsigned number = 0;; number++) {
    g_autofree char *name = g_strdup_printf(NAME_EXPRESSION "%u", number);
    Value variable = LLVMGetNamedGlobal(device, name);
    if (!variable) return;
    Value target = pointer_base(LLVMGetInitializer(variable));
    if (!LLVMIsAGlobalValue(target))
      fail("name expression %u is neither a kernel nor the address of a variable", number + 1);
    puts(name_of(target));
    LLVMReplaceAllUsesWith(variable, LLVMConstNull(LLVMTypeOf(variable)));
    LLVMDeleteGlobal(variable);
  }
}
