/* Until inlining is done, an uninitialised scalar starts as a load from a dummy global. A constant
 * would be folded by the inliner, and would lose its metadata. */
#include "compiler/lower/unset.h"
#include "compiler/ir/padding.h"

#define SOURCE "cuemu.unset"

/* Each member that starts unset costs an instruction, until it is known whether anything reads it.
 */
enum { MOST_STARTED_ELEMENTS = 256 };

static Value build_unset(Value variable, Type type, const char *name) {
  Module module = LLVMGetGlobalParent(function_of(variable));
  Value source = LLVMGetNamedGlobal(module, SOURCE);
  g_autofree char *label = g_strconcat(name, ".unset", NULL);
  return LLVMBuildLoad2(builder, type, source ? source : LLVMAddGlobal(module, I8, SOURCE), label);
}

static void start_members(Value variable, Type type, uint64_t offset) {
  if (!is_aggregate(type))
    LLVMBuildStore(builder, build_unset(variable, type, name_of(variable)),
                   build_offset(variable, i64(offset)));
  for (unsigned i = 0; is_aggregate(type) && i < member_count(type); i++)
    start_members(variable, member_type(type, i), offset + member_offset(type, i));
}

bool sets_bit_fields(Value function) {
  EACH_INSTRUCTION(instruction, function) {
    if (g_str_has_prefix(name_of(instruction), "bf.clear")) return true;
  }
  return false;
}

static bool has_union_or_long_array(Type type) {
  if (!is_aggregate(type)) return false;
  if (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
    return member_count(type) > MOST_STARTED_ELEMENTS ||
           has_union_or_long_array(LLVMGetElementType(type));
  if (is_union(type)) return true;
  for (unsigned i = 0; i < member_count(type); i++)
    if (has_union_or_long_array(member_type(type, i))) return true;
  return false;
}

bool would_hide_unset_parts(Value variable) {
  return metadata_of(variable, UNSET_METADATA) &&
         has_union_or_long_array(LLVMGetAllocatedType(variable));
}

void start_members_unset(Value variable) {
  if (metadata_of(variable, UNSET_METADATA))
    start_members(variable, LLVMGetAllocatedType(variable), 0);
}

void start_unset(Value variable, const char *name) {
  Type type = LLVMGetAllocatedType(variable);
  if (is_aggregate(type)) {
    if (name) set_metadata(variable, UNSET_METADATA, 1);
    return;
  }
  build_at_entry(function_of(variable));
  LLVMBuildStore(builder, name ? build_unset(variable, type, name) : LLVMConstNull(type), variable);
}

void drop_unused_starts(Module module) {
  Value source = LLVMGetNamedGlobal(module, SOURCE);
  if (!source) return;
  EACH_USE(use, source) {
    if (!LLVMGetFirstUse(LLVMGetUser(use))) LLVMInstructionEraseFromParent(LLVMGetUser(use));
  }
}

/* SROA keeps parts of different sizes in one register, as in a union. Setting one of them then
 * looks like arithmetic on the others. It names the instructions that do so. */
static bool is_merged(Value value, GHashTable *seen) {
  if (!g_hash_table_add(seen, value)) return false;
  EACH_USE(use, value) {
    Value user = LLVMGetUser(use);
    const char *name = name_of(user);
    if (strstr(name, ".sroa.") && (strstr(name, ".insert") || strstr(name, "blend"))) return true;
    if ((LLVMIsAPHINode(user) || LLVMIsACastInst(user)) && is_merged(user, seen)) return true;
  }
  return false;
}

void finish_starts(Module module) {
  Value source = LLVMGetNamedGlobal(module, SOURCE);
  if (!source) return;
  drop_unused_starts(module);
  EACH_USE(use, source) {
    Value load = LLVMGetUser(use);
    build_before(load);
    Value zero = LLVMBuildFreeze(builder, LLVMConstNull(LLVMTypeOf(load)), name_of(load));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    if (!is_merged(load, seen)) set_metadata(zero, UNSET_METADATA, 1);
    replace_instruction(load, zero);
  }
  LLVMDeleteGlobal(source);
}
