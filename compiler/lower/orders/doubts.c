#include "base/doubts.h"
#include "compiler/lower/orders/orders.h"

static const struct {
  const char *prefix;
  Doubt doubt;
} primitives[] = {{"__cuemu_activemask", DOUBT_ACTIVE_MASK},
                  {"__cuemu_nanoseconds", DOUBT_CLOCK},
                  {"__cuemu_malloc", DOUBT_HEAP},
                  {"__cuemu_free", DOUBT_HEAP},
                  {"__cuemu_wide_", DOUBT_WIDE_ATOMIC},
                  {"__cuemu_note_async_read", DOUBT_BULK_COPY},
                  {"__cuemu_note_attach", DOUBT_BULK_COPY},
                  {"__cuemu_texture_", DOUBT_TEXTURE},
                  {"__cuemu_plain_texture", DOUBT_TEXTURE},
                  {"__cuemu_device_launch", DOUBT_DEVICE_LAUNCH},
                  {"__cuemu_device_transfer", DOUBT_DEVICE_LAUNCH}};

static bool is_zero(Value value) { return LLVMIsAConstantInt(value) && LLVMIsNull(value); }

static void add_atomic(const Program *program, CuemuKernel *kernel, Value call) {
  uint32_t how = LLVMConstIntGetZExtValue(operand(call, 3));
  bool is_unused = site_entry(&program->sites, site_of(call))->flags & SITE_RESULT_UNUSED;
  if (is_unused && is_zero(operand(call, 4)) && atomic_commutes(how))
    kernel->updates |= 1U << (2 * CUEMU_ATOMIC_OP(how) + (CUEMU_ATOMIC_BYTES(how) == 8));
  else
    kernel->doubts |= 1U << DOUBT_ATOMICS;
}

static void add_primitive(const Program *program, CuemuKernel *kernel, Value call) {
  for (size_t i = 0; i < G_N_ELEMENTS(primitives); i++)
    if (calls_prefix(call, primitives[i].prefix)) kernel->doubts |= 1U << primitives[i].doubt;
  /* Which warps meet there depends on which come first. A count of 0 means the whole block. */
  if (calls_prefix(call, "__cuemu_named_barrier") && !is_zero(operand(call, 1)))
    kernel->doubts |= 1U << DOUBT_NAMED_BARRIER;
  kernel->prints_or_traps |= calls(call, "__cuemu_vprintf") || calls(call, "__cuemu_assert_fail") ||
                             calls(call, "__cuemu_trap");
  if (calls(call, "__cuemu_atomic") && site_of(call)) add_atomic(program, kernel, call);
}

static void add_function(const Program *program, CuemuKernel *kernel, Value function) {
  if (function_tag(function, PLACEMENT_TAG)) kernel->doubts |= 1U << DOUBT_PLACEMENT;
  EACH_INSTRUCTION(instruction, function) {
    if (calls_prefix(instruction, "__cuemu_")) add_primitive(program, kernel, instruction);
  }
}

void find_doubts(Program *program) {
  EACH_ITEM(Kernel *, kernel, program->kernels) {
    g_autoptr(GPtrArray) functions = reachable_functions(program, kernel);
    EACH_ITEM(Value, function, functions) add_function(program, &kernel->abi, function);
  }
}
