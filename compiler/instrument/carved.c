/* In a kernel that carves arrays from one buffer, tells the checker through which name each access
 * is made. See abi/carving.h and compiler/lower/carving/carving.h. */
#include "abi/carving.h"
#include "compiler/instrument/checker.h"
#include "compiler/lower/carving/carving.h"

typedef struct {
  Program *program;
  Checker *checker;
  GHashTable *buffers; /* what the function has labels in */
  GHashTable *carves;  /* by label, or by the start of a pointer's computation */
} Carver;

static Value carve_of(const Carver *carver, Value pointer);

static bool is_shared(const Carver *carver, Value pointer) {
  VariableKind kind = program_variable(carver->program, variable_number(pointer))->abi.kind;
  return kind == VARIABLE_SHARED || kind == VARIABLE_DYNAMIC_SHARED;
}

static bool is_kernel_parameter(Value value) {
  return LLVMIsAArgument(value) && function_tag(LLVMGetParamParent(value), KERNEL_TAG);
}

static bool is_labelled(const Carver *carver, Value buffer) {
  return g_hash_table_contains(carver->buffers, buffer);
}

static bool may_be_carved(const Carver *carver, Value pointer) {
  if (label_of(carved_from(pointer))) return true;
  g_autoptr(GPtrArray) roots = pointer_roots(pointer);
  EACH_ITEM(Value, root, roots) {
    if (is_labelled(carver, root)) return true;
    if (variable_number(root)
            ? is_shared(carver, root)
            : !LLVMIsAConstant(root) && !LLVMIsAAllocaInst(root) && !is_kernel_parameter(root) &&
                  !(LLVMIsALoadInst(root) && is_kernel_parameter(pointer_base(operand(root, 0)))))
      return true;
  }
  return false;
}

static Value carve_of_label(const Carver *carver, Value label) {
  Value from = carved_from(operand(label, 0)), parent = carve_of(carver, from);
  uint32_t site = site_add(&carver->program->sites, label, 1);
  site_entry(&carver->program->sites, site)->variable = label_of(label);
  build_after(label);
  return CALL(I32, "cuemu_carve", label, from, parent, i32(site));
}

static Value carve_of_phi(const Carver *carver, Value phi) {
  build_before(phi);
  Value carve = LLVMBuildPhi(builder, I32, "");
  g_hash_table_insert(carver->carves, phi, carve);
  for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
    LLVMAddIncoming(carve, (Value[]){carve_of(carver, LLVMGetIncomingValue(phi, i))},
                    (BasicBlock[]){LLVMGetIncomingBlock(phi, i)}, 1);
  return carve;
}

/* 0 for a pointer that has come from another function or from memory. */
static uint32_t buffer_variable(const Carver *carver, Value source) {
  if (LLVMIsAAllocaInst(source))
    return local_variable(carver->checker, local_of(carver->checker, source));
  if (!is_kernel_parameter(source)) return variable_number(source);
  CuemuVariable pointer = {.name = g_strdup(name_of(source)), .kind = VARIABLE_POINTER};
  return program_add_variable(carver->program, (Variable){.abi = pointer});
}

static Value build_carve(const Carver *carver, Value source) {
  if (label_of(source)) return carve_of_label(carver, source);
  if (!may_be_carved(carver, source)) return i32(0);
  if (LLVMIsAPHINode(source)) return carve_of_phi(carver, source);
  if (LLVMIsASelectInst(source)) {
    Value yes = carve_of(carver, operand(source, 1)), no = carve_of(carver, operand(source, 2));
    build_before(source);
    return LLVMBuildSelect(builder, operand(source, 0), yes, no, "");
  }
  uint32_t variable = buffer_variable(carver, source);
  if (LLVMIsAArgument(source) || LLVMIsAAllocaInst(source))
    build_at_entry(carver->checker->function);
  else
    build_after(source);
  return variable ? CALL(I32, "cuemu_carve_buffer", source, i32(variable))
                  : CALL(I32, "cuemu_carve_find", source);
}

/* Moves the builder. */
static Value carve_of(const Carver *carver, Value pointer) {
  Value source = carved_from(pointer), carve = g_hash_table_lookup(carver->carves, source);
  if (!carve) g_hash_table_insert(carver->carves, source, carve = build_carve(carver, source));
  return carve;
}

static void save_carve(const Carver *carver, Value instruction, Value pointer) {
  if (!is_pointer(pointer) || !may_be_carved(carver, pointer)) return;
  Value carve = carve_of(carver, pointer);
  build_before(instruction);
  CALL(VOID, "cuemu_carve_save", pointer, carve);
}

/* A whole struct from a local variable counts too, since `make_float4(0, 0, 0, 0)` is one. */
static bool is_fill(Value write) {
  if (is_memory_copy(write))
    return !LLVMIsAConstantInt(operand(write, 2))
               ? false
               : LLVMIsAAllocaInst(operand(write, 1)) || is_block_uniform(operand(write, 1), NULL);
  return !LLVMIsAStoreInst(write) || metadata_of(write, WHOLE_COPY_METADATA) ||
         is_block_uniform(operand(write, 0), NULL);
}

/* A load or a store that is known to stay within a local variable has no site yet. */
static uint32_t add_site(const Carver *carver, Value access) {
  uint32_t site = site_add(&carver->program->sites, access, 1);
  site_entry(&carver->program->sites, site)->access =
      LLVMIsALoadInst(access) ? ACCESS_READ : ACCESS_WRITE;
  return site;
}

static void note_access(const Carver *carver, Value instruction, Value address, Value size,
                        uint32_t site) {
  if (!may_be_carved(carver, address)) return;
  if (!site) site = add_site(carver, instruction);
  Value owner = carve_of(carver, address);
  AccessKind kind = site_entry(&carver->program->sites, site)->access;
  build_before(instruction);
  if (kind == ACCESS_WRITE && is_fill(instruction))
    owner = LLVMBuildOr(builder, owner, i32(OWNER_FILL), "");
  bool is_small = LLVMIsAConstantInt(size) && LLVMConstIntGetZExtValue(size) - 1 < CUEMU_MAX_ACCESS;
  CALL(VOID,
       !is_small || kind == ACCESS_ATOMIC_WRITE ? "cuemu_carved_access"
       : kind == ACCESS_WRITE                   ? "hook_carved_write"
                                                : "hook_carved_read",
       address, size, owner, i32(site));
}

static void follow_instruction(const Carver *carver, Value instruction) {
  uint32_t site = site_of(instruction);
  if (metadata_of(instruction, UNCHECKED_METADATA)) return;
  if (label_of(instruction)) carve_of(carver, instruction);
  if (accessed_pointer(instruction)) {
    note_access(carver, instruction, accessed_pointer(instruction),
                i64(LLVMStoreSizeOfType(layout, accessed_type(instruction))), site);
  } else if (is_memory_copy(instruction) || is_memory_fill(instruction)) {
    bool copies = is_memory_copy(instruction);
    Value size = operand(instruction, 2);
    if (copies) note_access(carver, instruction, operand(instruction, 1), size, site);
    note_access(carver, instruction, operand(instruction, 0), size, site + copies);
  } else if (calls(instruction, "__cuemu_atomic")) {
    uint32_t how = LLVMConstIntGetZExtValue(operand(instruction, 3));
    note_access(carver, instruction, operand(instruction, 0), i64(CUEMU_ATOMIC_BYTES(how)), site);
  }
  unsigned passed = is_device_call(instruction)      ? LLVMGetNumArgOperands(instruction)
                    : LLVMIsAReturnInst(instruction) ? operand_count(instruction)
                                                     : LLVMIsAStoreInst(instruction) != NULL;
  for (unsigned i = 0; i < passed; i++) save_carve(carver, instruction, operand(instruction, i));
}

void follow_carves(Checker *checker) {
  if (!function_tag(checker->function, CARVING_TAG)) return;
  g_autoptr(GHashTable) carves = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) buffers = g_hash_table_new(NULL, NULL);
  Carver carver = {checker->program, checker, buffers, carves};
  EACH_ITEM(Value, label, checker->code) {
    if (label_of(label)) g_hash_table_add(buffers, carved_buffer(label));
  }
  EACH_ITEM(Value, instruction, checker->code) follow_instruction(&carver, instruction);
}
