/* Telling the machine which array, or which block from malloc or new, a copy's host pointer came
 * from. The pointer is followed through the variables of one function, before any optimisation. */
#include "compiler/host/host.h"
#include "compiler/ir/pointers.h"

/* The base is null if the buffer is unknown. */
enum { BASE, SIZE, SITE, PART_COUNT };
typedef struct {
  Value parts[PART_COUNT];
} Buffer;

static Buffer unknown(void) { return (Buffer){{LLVMConstNull(PTR), i64(0), LLVMConstNull(PTR)}}; }

static bool is_plain_variable(Value address) {
  if (!LLVMIsAAllocaInst(address) || LLVMGetAllocatedType(address) != PTR) return false;
  EACH_USE(use, address) {
    Value user = LLVMGetUser(use);
    bool is_set =
        LLVMIsAStoreInst(user) && operand(user, 0) != address && is_pointer(operand(user, 0));
    if (!is_set && !LLVMIsALoadInst(user) && !calls_prefix(user, "llvm.lifetime")) return false;
  }
  return true;
}

static Buffer buffer_of(GHashTable *shadows, Value pointer, Value before);

/* Creates shadow variables that describe the buffer which the pointer in `variable` points into.
 * Each store to the variable updates them. */
static const Buffer *shadow_of(GHashTable *shadows, Value variable) {
  Buffer *shadow = g_hash_table_lookup(shadows, variable), none = unknown();
  if (shadow) return shadow;
  g_hash_table_insert(shadows, variable, shadow = g_new(Buffer, 1));
  for (int part = 0; part < PART_COUNT; part++) {
    shadow->parts[part] = build_alloca(function_of(variable), LLVMTypeOf(none.parts[part]), 8, "");
    build_at_entry(function_of(variable));
    LLVMBuildStore(builder, none.parts[part], shadow->parts[part]);
  }
  EACH_USE(use, variable) {
    Value store = LLVMIsAStoreInst(LLVMGetUser(use));
    if (!store) continue;
    Buffer stored = buffer_of(shadows, operand(store, 0), store);
    build_before(store);
    for (int part = 0; part < PART_COUNT; part++)
      LLVMBuildStore(builder, stored.parts[part], shadow->parts[part]);
  }
  return shadow;
}

/* NULL unless `call` allocates. */
static Value allocated_size(Value call) {
  Value callee = callee_of(call);
  if (!callee || !LLVMIsDeclaration(callee)) return NULL;
  if (calls(call, "malloc") || calls(call, "_Znam") || calls(call, "_Znwm"))
    return operand(call, 0);
  if (calls(call, "realloc")) return operand(call, 1);
  return calls(call, "calloc") ? LLVMBuildMul(builder, operand(call, 0), operand(call, 1), "")
                               : NULL;
}

/* A weak variable's size is not final, since the linker may choose a larger one from another
 * file. */
static bool has_final_size(Value global) {
  LLVMLinkage linkage = LLVMGetLinkage(global);
  return !LLVMIsDeclaration(global) && !LLVMIsThreadLocal(global) &&
         (linkage == LLVMExternalLinkage || linkage == LLVMInternalLinkage);
}

static Buffer buffer_of(GHashTable *shadows, Value pointer, Value before) {
  Value base = pointer_base(pointer);
  Buffer buffer = unknown();
  if (LLVMIsALoadInst(base) && is_plain_variable(operand(base, 0))) {
    const Buffer *shadow = shadow_of(shadows, operand(base, 0));
    build_before(base);
    for (int part = 0; part < PART_COUNT; part++)
      buffer.parts[part] =
          LLVMBuildLoad2(builder, LLVMTypeOf(buffer.parts[part]), shadow->parts[part], "");
    return buffer;
  }
  build_before(before);
  Value size = allocated_size(base);
  if (size && LLVMTypeOf(size) == I64)
    return (Buffer){{base, size, add_host_site(base, ACCESS_NONE, 0)}};
  if (LLVMIsAAllocaInst(base))
    size = LLVMBuildMul(builder, LLVMBuildIntCast2(builder, operand(base, 0), I64, false, ""),
                        i64(size_of(LLVMGetAllocatedType(base))), "");
  else if (LLVMIsAGlobalVariable(base) && has_final_size(base))
    size = i64(size_of(LLVMGlobalGetValueType(base)));
  else
    return buffer;
  return (Buffer){{base, size, buffer.parts[SITE]}};
}

static void describe_argument(Value call, Value site, GHashTable *shadows, unsigned at,
                              bool is_destination) {
  if (at >= LLVMGetNumArgOperands(call) || !is_pointer(operand(call, at))) return;
  Buffer buffer = buffer_of(shadows, operand(call, at), call);
  if (LLVMIsNull(buffer.parts[BASE])) return;
  build_before(call);
  CALL(VOID, "cuemu_host_buffer", site, i32(is_destination), buffer.parts[BASE], buffer.parts[SIZE],
       buffer.parts[SITE]);
}

void describe_host_buffers(Value call, Value site, GHashTable *shadows) {
  enum { NONE = 99 };
  /* The positions of the arguments that may be the host's memory. */
  static const struct {
    const char *pattern;
    unsigned to, from;
  } copies[] = {{"^cudaMemcpy(Async)?(_|$)", 0, 1},
                {"^cudaMemcpy2D(Async)?(_|$)", 0, 2},
                {"^(cudaMemcpy(2D)?From|cuMemcpy[AD]toH)", 0, NONE},
                {"^(cudaMemcpyToSymbol|cuMemcpyHtoD)", NONE, 1},
                {"^cuMemcpyHtoA", NONE, 2},
                {"^cudaMemcpy(2D)?ToArray", NONE, 3}};
  if (!calls_prefix(call, "cudaMemcpy") && !calls_prefix(call, "cuMemcpy")) return;
  for (size_t i = 0; i < G_N_ELEMENTS(copies); i++) {
    if (!g_regex_match_simple(copies[i].pattern, name_of(callee_of(call)), 0, 0)) continue;
    describe_argument(call, site, shadows, copies[i].to, true);
    describe_argument(call, site, shadows, copies[i].from, false);
  }
}
