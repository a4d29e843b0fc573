/* Finds a kernel's views: the parameters and variables through which it reaches global memory. The
 * machine looks their allocations up once for a launch, and can skip race checks on those that are
 * only read. See "Views" in abi/abi.h. */
#include "compiler/instrument/checker.h"

/* A function's effect is a mask with a bit for each parameter that it may write through. This bit
 * means that it may also write through other pointers. */
#define WRITES_ELSEWHERE ((uint64_t)1 << 63)

typedef struct {
  Program *program;
  GHashTable *effects; /* of uint64_t, by function */
  Checker *kernel;     /* if set, the bits stand for this kernel's views instead */
} Writes;

static VariableKind kind_of(const Program *program, Value root) {
  uint32_t number = variable_number(root);
  return number ? program_variable(program, number)->abi.kind : VARIABLE_POINTER;
}

static unsigned parameter_number(Value parameter) {
  unsigned at = 0;
  while (LLVMGetParam(LLVMGetParamParent(parameter), at) != parameter) at++;
  return at;
}

static uint64_t effect_on_root(const Writes *writes, Value root) {
  VariableKind kind = kind_of(writes->program, root);
  bool is_unset = LLVMIsAFreezeInst(root) && LLVMIsAConstantPointerNull(operand(root, 0));
  if (LLVMIsAAllocaInst(root) || LLVMIsAConstantPointerNull(root) || is_unset ||
      kind == VARIABLE_SHARED || kind == VARIABLE_DYNAMIC_SHARED || kind == VARIABLE_LITERAL)
    return 0;
  int bit = writes->kernel          ? view_of(writes->kernel, root)
            : LLVMIsAArgument(root) ? (int)parameter_number(root)
                                    : -1;
  return bit >= 0 && bit < 63 ? (uint64_t)1 << bit : WRITES_ELSEWHERE;
}

static uint64_t effect_through(const Writes *writes, Value pointer) {
  g_autoptr(GPtrArray) roots = pointer_roots(pointer);
  uint64_t effect = 0;
  EACH_ITEM(Value, root, roots) effect |= effect_on_root(writes, root);
  return effect;
}

static uint64_t effect_of_function(Program *program, GHashTable *effects, Value function);

/* The effect of a call, with a bit for each of its arguments. */
static uint64_t effect_of_callee(const Writes *writes, Value call) {
  if (is_memory_copy(call) || is_memory_fill(call)) return 1;
  if (calls(call, "__cuemu_atomic"))
    return CUEMU_ATOMIC_OP(LLVMConstIntGetZExtValue(operand(call, 3))) != CUEMU_ATOMIC_LOAD;
  if (calls(call, "__cuemu_vprintf") || calls(call, "__cuemu_space") || is_note(call)) return 0;
  if (!is_device_call(call)) return ~WRITES_ELSEWHERE;
  return callee_of(call) ? effect_of_function(writes->program, writes->effects, callee_of(call))
                         : WRITES_ELSEWHERE;
}

static uint64_t effect_of_body(const Writes *writes, Value function) {
  uint64_t effect = 0;
  EACH_INSTRUCTION(instruction, function) {
    if (LLVMIsAStoreInst(instruction)) effect |= effect_through(writes, operand(instruction, 1));
    if (!LLVMIsACallInst(instruction)) continue;
    uint64_t inner = effect_of_callee(writes, instruction);
    effect |= inner & WRITES_ELSEWHERE;
    for (unsigned i = 0; i < smaller(63, LLVMGetNumArgOperands(instruction)); i++)
      if (inner >> i & 1 && is_pointer(operand(instruction, i)))
        effect |= effect_through(writes, operand(instruction, i));
  }
  return effect;
}

static uint64_t effect_of_function(Program *program, GHashTable *effects, Value function) {
  uint64_t *effect = g_hash_table_lookup(effects, function);
  if (effect) return *effect;
  g_hash_table_insert(effects, function, effect = g_new(uint64_t, 1));
  *effect = WRITES_ELSEWHERE; /* a recursive call must assume the worst */
  return *effect = effect_of_body(&(Writes){program, effects, NULL}, function);
}

GHashTable *find_write_effects(Program *program, GPtrArray *functions) {
  GHashTable *effects = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  EACH_ITEM(Value, function, functions) effect_of_function(program, effects, function);
  return effects;
}

static void add_view(Checker *checker, Value pointer, uint32_t variable, uint32_t offset) {
  CuemuViewTable *view_table = &checker->view_table;
  uint32_t view = 0;
  while (view < view_table->count && (view_table->sources[view].variable != variable ||
                                      view_table->sources[view].offset != offset))
    view++;
  if (view == CUEMU_MAX_VIEWS) return;
  view_table->count += view == view_table->count;
  view_table->sources[view].variable = variable;
  view_table->sources[view].offset = offset;
  g_hash_table_insert(checker->views, pointer, GUINT_TO_POINTER(view + 1));
}

static void add_member_view(Checker *checker, const Kernel *kernel, Value load) {
  Value base = pointer_base(operand(load, 0));
  int64_t offset;
  if (!LLVMIsAArgument(base) || !pointer_constant_offset(operand(load, 0), base, &offset)) return;
  unsigned at = parameter_number(base);
  const CuemuParameter *parameter = &g_array_index(kernel->parameters, CuemuParameter, at);
  if (g_array_index(kernel->by_address, bool, at) && offset >= 0 &&
      offset + sizeof(void *) <= parameter->size)
    add_view(checker, load, 0, parameter->offset + offset);
}

void find_views(Checker *checker) {
  const Kernel *kernel = program_kernel(checker->program, checker->function);
  if (!kernel || checker->program->options.debug || LLVMGetFirstUse(checker->function)) return;
  for (guint i = 0; i < kernel->parameters->len; i++) {
    const CuemuParameter *parameter = &g_array_index(kernel->parameters, CuemuParameter, i);
    if (parameter->is_pointer && LLVMGetFirstUse(LLVMGetParam(checker->function, i)))
      add_view(checker, LLVMGetParam(checker->function, i), 0, parameter->offset);
  }
  EACH_ITEM(Value, instruction, checker->code) {
    VariableKind kind = kind_of(checker->program, instruction);
    if (kind == VARIABLE_DEVICE || kind == VARIABLE_CONSTANT || kind == VARIABLE_MANAGED)
      add_view(checker, instruction, variable_number(instruction), 0);
    else if (LLVMIsALoadInst(instruction) && is_pointer(instruction))
      add_member_view(checker, kernel, instruction);
  }
  uint64_t effect =
      effect_of_body(&(Writes){checker->program, checker->effects, checker}, checker->function);
  checker->view_table.written = effect & WRITES_ELSEWHERE ? UINT32_MAX : effect;
}

int view_of(const Checker *checker, Value origin) {
  return GPOINTER_TO_INT(g_hash_table_lookup(checker->views, origin)) - 1;
}

void open_views(const Checker *checker) {
  if (!checker->view_table.count) return;
  Value bytes = LLVMConstStringInContext(context, (const char *)&checker->view_table,
                                         sizeof checker->view_table, true);
  Value view_table =
      add_constant(LLVMGetGlobalParent(checker->function), bytes, "cuemu.view_table");
  LLVMSetAlignment(view_table, _Alignof(CuemuViewTable));
  build_at_entry(checker->function);
  HOOK_CALL("hook_open_views", view_table);
}
