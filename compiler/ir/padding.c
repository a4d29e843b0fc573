#include "compiler/ir/padding.h"
#include "base/util.h"
#include "compiler/ir/pointers.h"

static bool is_array(Type type) { return LLVMGetTypeKind(type) == LLVMArrayTypeKind; }
static bool is_byte_array(Type type) { return is_array(type) && LLVMGetElementType(type) == I8; }

bool is_union(Type type) {
  const char *name = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
  return name && g_str_has_prefix(name, "union.");
}

/* ---- The lengths of padding in a program ---- */

typedef struct {
  uint64_t lengths;
  uint64_t end;   /* of the member that was visited last */
  uint64_t spare; /* how many bytes before `end` may be unwritten */
} Walk;

static void pass_gap(Walk *walk, uint64_t next) {
  uint64_t gap = next - walk->end;
  for (uint64_t length = gap; length <= smaller(gap + walk->spare, CUEMU_LONGEST_PADDING); length++)
    walk->lengths |= (uint64_t)1 << length;
}

/* A small union or a short string is seldom filled to its end. clang also writes the padding that
 * alignas causes as an array of bytes. */
static void walk_member(Walk *walk, Type type, uint64_t offset) {
  bool has_spare = is_union(type) || is_byte_array(type);
  if (has_spare || !is_aggregate(type)) {
    pass_gap(walk, offset);
    walk->end = offset + size_of(type);
    walk->spare = has_spare && size_of(type) <= CUEMU_LONGEST_PADDING ? size_of(type) : 0;
    return;
  }
  /* Two elements show every gap that an array has. */
  unsigned count = is_array(type) ? smaller(2, member_count(type)) : member_count(type);
  for (unsigned i = 0; i < count; i++)
    walk_member(walk, member_type(type, i), offset + member_offset(type, i));
  if (count < member_count(type)) walk->end += size_of(type) - member_offset(type, count);
}

static void add_type(Program *program, GHashTable *seen, Type type) {
  while (is_array(type)) type = LLVMGetElementType(type);
  if (!is_aggregate(type) || is_union(type) || !LLVMTypeIsSized(type) ||
      !g_hash_table_add(seen, type))
    return;
  Walk walk = {0};
  walk_member(&walk, type, 0);
  pass_gap(&walk, size_of(type));
  program->padding_lengths |= walk.lengths;
}

static bool is_only_read(Value pointer) {
  EACH_USE(use, pointer) {
    Value user = LLVMGetUser(use);
    if (!LLVMIsALoadInst(user) && !(LLVMIsAGetElementPtrInst(user) && is_only_read(user)))
      return false;
  }
  return true;
}

/* A local struct's padding goes nowhere if only its members are ever accessed. A cast can reach the
 * padding too, and shows as a step of another type. */
static bool keeps_padding_to_itself(Value variable) {
  Type type = LLVMGetAllocatedType(variable);
  EACH_USE(use, variable) {
    Value user = LLVMGetUser(use);
    if (is_array(type) || !LLVMIsAGetElementPtrInst(user) ||
        LLVMGetGEPSourceElementType(user) != type || operand_count(user) != 3)
      return false;
    Type member = member_type(type, LLVMConstIntGetZExtValue(operand(user, 2)));
    if (is_aggregate(member) && !is_union(member)) return false;
  }
  return true;
}

/* Padding is left unwritten only where a struct is filled in shared or global memory. */
static bool may_fill_struct(Value instruction) {
  return LLVMIsAGetElementPtrInst(instruction) && !LLVMIsAAllocaInst(pointer_root(instruction)) &&
         !is_only_read(instruction);
}

static void add_types(Program *program, bool with_libraries) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  EACH_GLOBAL(global, program->module) {
    if (!LLVMIsGlobalConstant(global)) add_type(program, seen, LLVMGlobalGetValueType(global));
  }
  EACH_FUNCTION(function, program->module) {
    EACH_INSTRUCTION(instruction, function) {
      if (LLVMIsAAllocaInst(instruction) && metadata_of(instruction, UNSET_METADATA) &&
          !keeps_padding_to_itself(instruction))
        add_type(program, seen, LLVMGetAllocatedType(instruction));
      else if (may_fill_struct(instruction) &&
               (with_libraries || !(user_site_of(instruction).flags & SITE_LIBRARY)))
        add_type(program, seen, LLVMGetGEPSourceElementType(instruction));
    }
  }
}

/* Numba's records are arrays of bytes, so its IR comes with a list of their gaps. */
static void add_listed_lengths(Program *program) {
  g_autoptr(GPtrArray) nodes = named_nodes(program->module, "cuemu.padding");
  EACH_ITEM(Value, node, nodes) {
    uint64_t length = LLVMConstIntGetZExtValue(operand(node, 0));
    if (length <= CUEMU_LONGEST_PADDING) program->padding_lengths |= (uint64_t)1 << length;
  }
}

void find_users_padding(Program *program) {
  add_types(program, false);
  add_listed_lengths(program);
}

void find_all_padding(Program *program) { add_types(program, true); }

/* ---- The padding of one variable ---- */

/* Whether a member is what clang appends to a struct to bring it to the size that alignas asks. */
static bool is_filler(Type type, unsigned at, uint64_t alignment) {
  Type member = member_type(type, at);
  return !is_array(type) && at && at + 1 == member_count(type) && is_byte_array(member) &&
         size_of(member) < alignment;
}

static void mark_members(uint8_t *bytes, Type type, uint64_t alignment) {
  if (!is_aggregate(type) || (is_array(type) && !is_aggregate(LLVMGetElementType(type)))) {
    memset(bytes, 1, size_of(type));
    return;
  }
  for (unsigned i = 0; i < member_count(type); i++)
    if (!is_filler(type, i, alignment))
      mark_members(bytes + member_offset(type, i), member_type(type, i), alignment);
}

uint8_t *member_bytes(Value variable) {
  Type type = LLVMGetAllocatedType(variable);
  g_autofree uint8_t *bytes = g_malloc0(size_of(type) + 1);
  mark_members(bytes, type, LLVMGetAlignment(variable));
  return memchr(bytes, 0, size_of(type)) ? g_steal_pointer(&bytes) : NULL;
}
