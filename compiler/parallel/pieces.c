#include "compiler/parallel/pieces.h"
#include "compiler/ir/backend.h"
#include "compiler/ir/constructors.h"
#include "compiler/ir/long_code.h"
#include "compiler/parallel/parallel.h"
#include "compiler/system.h"
#include <llvm-c/Comdat.h>
#include <unistd.h>

#define MOVABLE_TAG "cuemu-movable"

typedef struct {
  unsigned count;
  GHashTable *numbers; /* the piece of each function that is not in piece 0 */
  GPtrArray *exported; /* local symbols, which are global while the pieces are apart */
} Pieces;

/* ---- The plan ---- */

void allow_in_any_piece(Value function) { set_function_tag(function, MOVABLE_TAG, ""); }

/* Debug information stays together, and a table of labels stays with its function. */
static bool is_movable(Value function) {
  if (!function_tag(function, MOVABLE_TAG) || LLVMGetSubprogram(function)) return false;
  EACH_BLOCK(block, function) {
    if (LLVMIsAIndirectBrInst(LLVMGetBasicBlockTerminator(block))) return false;
  }
  return true;
}

static unsigned piece_of(const Pieces *pieces, Value global) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(pieces->numbers, global));
}

/* Each function goes to the piece that has least so far. Returns false if one piece gets all. */
static bool deal_out(Pieces *pieces, Module module) {
  size_t fixed = 0, movable = 0;
  EACH_FUNCTION(function, module) * (is_movable(function) ? &movable : &fixed) +=
      length_of(function);
  pieces->count = shares_for(movable);
  g_autofree size_t *loads = g_new0(size_t, pieces->count);
  loads[0] = fixed;
  EACH_FUNCTION(function, module) {
    if (!is_movable(function)) continue;
    unsigned least = 0;
    for (unsigned at = 1; at < pieces->count; at++)
      if (loads[at] < loads[least]) least = at;
    loads[least] += length_of(function);
    if (least) g_hash_table_insert(pieces->numbers, function, GUINT_TO_POINTER(least));
  }
  return g_hash_table_size(pieces->numbers);
}

static bool is_used_beyond_first_piece(const Pieces *pieces, Value value) {
  EACH_USE(use, value) {
    Value user = LLVMGetUser(use);
    if (LLVMIsAInstruction(user)
            ? piece_of(pieces, function_of(user)) != 0
            : !LLVMIsAGlobalValue(user) && is_used_beyond_first_piece(pieces, user))
      return true;
  }
  return false;
}

/* A name has to fit on a line of objcopy's list. */
static void export_if_needed(Pieces *pieces, Value global) {
  LLVMLinkage linkage = LLVMGetLinkage(global);
  if ((linkage != LLVMInternalLinkage && linkage != LLVMPrivateLinkage) ||
      !(piece_of(pieces, global) || is_used_beyond_first_piece(pieces, global)))
    return;
  const char *name = name_of(global);
  if (linkage == LLVMPrivateLinkage || !*name ||
      name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.=")])
    set_name(global, "cuemu.local");
  LLVMSetLinkage(global, LLVMExternalLinkage);
  LLVMSetVisibility(global, LLVMHiddenVisibility);
  g_ptr_array_add(pieces->exported, global);
}

/* ---- One piece, in a process of its own ---- */

static void leave_to_other_piece(Value global) {
  if (LLVMIsDeclaration(global)) return;
  LLVMSetLinkage(global, LLVMAvailableExternallyLinkage);
  LLVMSetComdat(global, NULL);
}

static void keep_only_functions(Module module) {
  LLVMSetModuleInlineAsm2(module, "", 0);
  LLVMStripModuleDebugInfo(module);
  EACH_GLOBAL(global, module) {
    if (LLVMGetLinkage(global) == LLVMAppendingLinkage)
      LLVMDeleteGlobal(global);
    else
      leave_to_other_piece(global);
  }
  /* Only host code has these, and so they go away with it. */
  EACH_OF(Value, alias, LLVMGetFirstGlobalAlias(module), LLVMGetNextGlobalAlias)
  LLVMSetLinkage(alias, LLVMInternalLinkage);
  EACH_OF(Value, chosen, LLVMGetFirstGlobalIFunc(module), LLVMGetNextGlobalIFunc)
  LLVMSetLinkage(chosen, LLVMInternalLinkage);
}

static GPid start_piece(const Pieces *pieces, Module module, unsigned number, const char *path) {
  GPid child = fork_quietly();
  if (child) return child;
  if (number) keep_only_functions(module);
  EACH_FUNCTION(function, module) {
    if (piece_of(pieces, function) != number) leave_to_other_piece(function);
  }
  module_run_passes(module, number ? "elim-avail-extern,globaldce" : "elim-avail-extern");
  module_generate_code(module, path);
  _exit(0);
}

/* ---- All pieces ---- */

static bool succeeds(GPtrArray *command) {
  g_autofree char *errors = temporary_path("errors");
  return await_command(start_command(command, errors)) == 0;
}

static bool join(const Pieces *pieces, const GPtrArray *objects, const char *path) {
  g_autofree char *joined = temporary_path("joined.o"), *list = temporary_path("locals");
  g_autoptr(GString) names = g_string_new("");
  EACH_ITEM(Value, global, pieces->exported) g_string_append_printf(names, "%s\n", name_of(global));
  write_file(list, names->str, names->len);
  g_autoptr(GPtrArray) link = g_ptr_array_new(), localise = g_ptr_array_new();
  add_words(link, "ld", "-r", "-o", joined, NULL);
  add_all(link, objects);
  add_words(localise, "objcopy", "--localize-symbols", list, joined, NULL);
  if (!succeeds(link) || !succeeds(localise)) return false;
  if (strcmp(path, "-") == 0) path = NULL; /* as LLVM takes it */
  copy_file(joined, path);
  return true;
}

static bool has_binutils(void) {
  g_autofree char *ld = g_find_program_in_path("ld"), *objcopy = g_find_program_in_path("objcopy");
  return ld && objcopy;
}

static bool emit_in_pieces(Module module, const char *path) {
  g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) exported = g_ptr_array_new(),
                       objects = g_ptr_array_new_with_free_func(g_free);
  Pieces pieces = {0, numbers, exported};
  if (!deal_out(&pieces, module) || !has_binutils()) return false;
  EACH_FUNCTION(function, module) export_if_needed(&pieces, function);
  EACH_GLOBAL(global, module) export_if_needed(&pieces, global);
  g_autofree GPid *children = g_new(GPid, pieces.count);
  for (unsigned at = 0; at < pieces.count; at++) {
    g_ptr_array_add(objects, temporary_path("piece.o"));
    children[at] = start_piece(&pieces, module, at, objects->pdata[at]);
  }
  bool are_made = true;
  for (unsigned at = 0; at < pieces.count; at++)
    are_made &= children[at] > 0 && await_command(children[at]) == 0;
  if (are_made && join(&pieces, objects, path)) return true;
  EACH_ITEM(Value, global, exported) make_internal(global);
  return false;
}

void module_emit_object(Module module, const char *path) {
  lower_constructors(module);
  if (!emit_in_pieces(module, path)) module_generate_code(module, path);
}
