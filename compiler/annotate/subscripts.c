/* Finds the subscripts that have to stay within the declared length of a row or a member.
 *
 * clang turns `array[i]` into a getelementptr on the array's type, and a subscript on a pointer
 * into one on the element's type. So `(&tile[0][0])[i]` and `((int *)&counts)[i]` are never held to
 * a length. Nor are `tile[0][i]`, and a last member of length 0 or 1. A variable such as
 * `float *row = tile[y]` is held to the row's length, for a warning. */
#include "compiler/annotate/annotate.h"
#include "compiler/ir/sites.h"

/* What an array is a part of. */
typedef struct {
  bool is_row;
  bool is_unchecked; /* it is used as flat memory, or is a whole variable */
  Type owner;        /* the struct that has it, or the array that it is a row of, as a member */
  unsigned member;
} Container;

static bool is_array(Type type) { return LLVMGetTypeKind(type) == LLVMArrayTypeKind; }
static bool is_step(Value pointer) { return opcode_of(pointer) == LLVMGetElementPtr; }
static bool is_zero(Value index) { return LLVMIsAConstantInt(index) && LLVMIsNull(index); }

bool is_subscript(Value pointer) {
  return is_step(pointer) && operand_count(pointer) == 3 && is_zero(operand(pointer, 1)) &&
         is_array(LLVMGetGEPSourceElementType(pointer));
}

/* The type that clang took `pointer` to point to; NULL if it does not show. */
static Type pointee_of(Value pointer) {
  if (LLVMIsAGlobalVariable(pointer)) return LLVMGlobalGetValueType(pointer);
  if (LLVMIsAAllocaInst(pointer)) return LLVMGetAllocatedType(pointer);
  if (!is_step(pointer) || operand_count(pointer) > 3) return NULL;
  Type type = LLVMGetGEPSourceElementType(pointer);
  if (operand_count(pointer) == 2) return type;
  return LLVMGetTypeKind(type) == LLVMStructTypeKind
             ? member_type(type, LLVMConstIntGetZExtValue(operand(pointer, 2)))
             : LLVMGetElementType(type);
}

/* clang leaves out each step of zero from a constant address, so `tile[0]` and `s.first` both look
 * like the variable itself. The variable's type tells them apart. */
static Container container_at_start(Container container, Type type, Type array) {
  while (type != array) {
    bool is_declared = is_array(type) || (is_aggregate(type) && LLVMGetStructName(type));
    if (!is_declared || !member_count(type)) return (Container){.is_unchecked = true};
    container = is_array(type) ? (Container){true, true, container.owner, container.member}
                               : (Container){.owner = type};
    type = member_type(type, 0);
  }
  return container;
}

static Container container_of(Value pointer, Type array);

static Container container_of_step(Value step) {
  Type type = LLVMGetGEPSourceElementType(step);
  Value index = operand(step, operand_count(step) - 1);
  if (operand_count(step) == 3 && LLVMGetTypeKind(type) == LLVMStructTypeKind)
    return (Container){.owner = type, .member = LLVMConstIntGetZExtValue(index)};
  Container outer = is_subscript(step) ? container_of(operand(step, 0), type) : (Container){0};
  return (Container){true, is_zero(index), outer.owner, outer.member};
}

static Container container_of(Value pointer, Type array) {
  while (opcode_of(pointer) == LLVMAddrSpaceCast) pointer = operand(pointer, 0);
  Type type = pointee_of(pointer);
  /* A pointer that was loaded or returned, such as a reference to an array, has its own length. */
  if (!type) return (Container){.is_unchecked = LLVMIsAConstant(pointer) || is_step(pointer)};
  Container container =
      is_step(pointer) ? container_of_step(pointer) : (Container){.is_unchecked = true};
  if (type == array || LLVMIsAConstant(pointer)) return container_at_start(container, type, array);
  /* Either a cast or a member of a union, which clang also reaches without a step. */
  const char *name = LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMGetStructName(type) : NULL;
  return (Container){.is_unchecked = !name || !g_str_has_prefix(name, "union.")};
}

bool is_in_first_row(Value step) {
  const char *bytes = subscript_descriptor(step, &(unsigned){0});
  Value row = operand(step, 0);
  if (!bytes || !bytes[offsetof(CuemuSubscript, is_row)] || !is_subscript(step)) return false;
  /* A step of zero is usually folded away, which leaves the whole array. */
  if (!is_step(row)) return !LLVMIsAPHINode(row) && !LLVMIsASelectInst(row);
  return pointee_of(row) == LLVMGetGEPSourceElementType(step) &&
         is_zero(operand(row, operand_count(row) - 1));
}

static bool has_later_member(const GArray *members, unsigned which) {
  return members && g_array_index(members, CuemuMember, members->len - 1).offset >
                        g_array_index(members, CuemuMember, which).offset;
}

/* Returns the bytes of the CuemuSubscript, or NULL if the subscript is not held to a length.
 * `step` picks an element of the array, and `subscript` is either that or a step from there. */
static GByteArray *describe(Module module, Value step, Value subscript, bool is_in_library) {
  Type array = LLVMGetGEPSourceElementType(step);
  uint64_t length = LLVMGetArrayLength2(array);
  Value index = operand(subscript, operand_count(subscript) - 1);
  if (!length || !size_of(array)) return NULL;
  if (LLVMIsAConstantInt(index) && LLVMConstIntGetZExtValue(index) < length) return NULL;
  Container container = container_of(operand(step, 0), array);
  if (container.is_unchecked) return NULL;
  Type owner = is_in_library ? NULL : container.owner;
  unsigned which = 0;
  const GArray *members =
      owner ? declared_members(module, owner, member_offset(owner, container.member),
                               size_of(member_type(owner, container.member)), &which)
            : NULL;
  if (length == 1 && !container.is_row && !has_later_member(members, which)) return NULL;
  CuemuSubscript head = {
      length, size_of(array) / length,   container.is_row, is_in_library, subscript != step,
      which,  members ? members->len : 0};
  GByteArray *bytes = g_byte_array_append(g_byte_array_new(), (const guint8 *)&head, sizeof head);
  if (members)
    g_byte_array_append(bytes, (const guint8 *)members->data, members->len * sizeof(CuemuMember));
  return bytes;
}

static unsigned descriptor_kind(void) {
  return LLVMGetMDKindIDInContext(context, SUBSCRIPT_METADATA, strlen(SUBSCRIPT_METADATA));
}

static void attach(Value step, const GByteArray *bytes) {
  LLVMMetadataRef text = LLVMMDStringInContext2(context, (const char *)bytes->data, bytes->len);
  LLVMSetMetadata(step, descriptor_kind(),
                  LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, &text, 1)));
}

const char *subscript_descriptor(Value pointer, unsigned *size) {
  Value node = LLVMIsAInstruction(pointer) ? LLVMGetMetadata(pointer, descriptor_kind()) : NULL;
  return node ? LLVMGetMDString(operand(node, 0), size) : NULL;
}

uint64_t subscript_length(Value step) {
  uint64_t length;
  memcpy(&length, subscript_descriptor(step, &(unsigned){0}) + offsetof(CuemuSubscript, length),
         sizeof length);
  return length;
}

/* Builds the constant step from `base` as an instruction. The builder would fold it again, so the
 * instruction is built on a placeholder. */
static Value build_step(Value step, Value base) {
  g_autofree Value *indices = g_new(Value, operand_count(step));
  for (unsigned i = 1; i < operand_count(step); i++) indices[i - 1] = operand(step, i);
  Value placeholder = LLVMBuildFreeze(builder, base, "");
  Value built = LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(step), placeholder, indices,
                              operand_count(step) - 1, "");
  replace_instruction(placeholder, base);
  return built;
}

/* A constant such as `&s.counts[BINS]` cannot carry metadata. If it has a subscript outside its
 * length, this returns instructions that compute it; otherwise the constant itself. */
static Value annotate_constant(Module module, Value pointer) {
  if (!LLVMIsAConstantExpr(pointer) || !is_step(pointer)) return pointer;
  Value base = annotate_constant(module, operand(pointer, 0));
  g_autoptr(GByteArray) bytes =
      is_subscript(pointer) ? describe(module, pointer, pointer, false) : NULL;
  if (!bytes && base == operand(pointer, 0)) return pointer;
  Value step = build_step(pointer, base);
  if (bytes) attach(step, bytes);
  return step;
}

static bool is_returned(Value value) {
  LLVMUseRef use = LLVMGetFirstUse(value);
  return use && LLVMIsAReturnInst(LLVMGetUser(use));
}

/* Libraries run past their own members on purpose, so of their subscripts only those count whose
 * element they return. */
static void annotate_step(Module module, Value step) {
  bool in_library = is_library_code(step);
  if (in_library && !is_returned(step)) return;
  g_autoptr(GByteArray) bytes = describe(module, step, step, in_library);
  if (bytes) attach(step, bytes);
}

static bool is_only_set_by(Value variable, Value store) {
  EACH_USE(use, variable) {
    if (LLVMGetUser(use) != store && !LLVMIsALoadInst(LLVMGetUser(use))) return false;
  }
  return true;
}

/* Only its name tells the decay of `tile[y]` from `&tile[y][0]`, and `row[x]` from `row + x`. */
static void annotate_row_pointer(Module module, Value store) {
  Value decay = operand(store, 0), variable = operand(store, 1);
  if (!is_subscript(decay) || !g_str_has_prefix(name_of(decay), "arraydecay") ||
      !LLVMIsAAllocaInst(variable) || is_library_code(store) || !is_only_set_by(variable, store))
    return;
  EACH_USE(variable_use, variable) {
    EACH_USE(use, LLVMGetUser(variable_use)) {
      Value step = LLVMGetUser(use);
      if (!is_step(step) || operand_count(step) != 2 ||
          !g_str_has_prefix(name_of(step), "arrayidx") ||
          LLVMGetGEPSourceElementType(step) != pointee_of(decay))
        continue;
      g_autoptr(GByteArray) bytes = describe(module, decay, step, false);
      if (bytes) attach(step, bytes);
    }
  }
}

void annotate_subscripts(Value function) {
  Module module = LLVMGetGlobalParent(function);
  EACH_INSTRUCTION(instruction, function) {
    if (is_subscript(instruction)) annotate_step(module, instruction);
    if (LLVMIsAStoreInst(instruction)) annotate_row_pointer(module, instruction);
    for (unsigned i = 0; !LLVMIsAPHINode(instruction) && i < operand_count(instruction); i++) {
      if (!LLVMIsAConstantExpr(operand(instruction, i)) || is_library_code(instruction)) continue;
      build_before(instruction);
      LLVMSetOperand(instruction, i, annotate_constant(module, operand(instruction, i)));
    }
  }
}
