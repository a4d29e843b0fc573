/* Telling the machine which array, or which block from malloc or new, a copy's host pointer came
 * from. The pointer is followed through variables, and from a parameter to the calls in the same
 * file, before any optimisation. A call from another file passes on only the arrays that it names.
 */
#include "compiler/compat/libraries.h"
#include "compiler/host/host.h"
#include "compiler/ir/pointers.h"

/* The base is null if the buffer is unknown. VECTOR is the std::vector that owns it, or null. */
enum { BASE, SIZE, SITE, VECTOR, PART_COUNT };
typedef struct {
  Value parts[PART_COUNT];
} Buffer;

static Buffer sized(Value base, Value size) {
  return (Buffer){{base, size, LLVMConstNull(PTR), LLVMConstNull(PTR)}};
}

static Buffer unknown(void) { return sized(LLVMConstNull(PTR), i64(0)); }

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

static void store_buffer(Buffer buffer, const Buffer *variables) {
  for (int part = 0; part < PART_COUNT; part++)
    LLVMBuildStore(builder, buffer.parts[part], variables->parts[part]);
}

static Buffer load_buffer(const Buffer *variables) {
  Buffer buffer = unknown();
  for (int part = 0; part < PART_COUNT; part++)
    buffer.parts[part] =
        LLVMBuildLoad2(builder, LLVMTypeOf(buffer.parts[part]), variables->parts[part], "");
  return buffer;
}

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
    store_buffer(stored, shadow);
  }
  return shadow;
}

/* The thread-local variables in which callers leave the buffer of an argument. They are named after
 * the function, so that the linker merges those of all files. */
static Buffer passing_variables(Value function, unsigned at) {
  Module module = LLVMGetGlobalParent(function);
  Buffer passed, none = unknown();
  for (int part = 0; part < PART_COUNT; part++) {
    g_autofree char *name = g_strdup_printf("cuemu.passed.%s.%u.%d", name_of(function), at, part);
    if ((passed.parts[part] = LLVMGetNamedGlobal(module, name))) continue;
    Value variable = passed.parts[part] = LLVMAddGlobal(module, LLVMTypeOf(none.parts[part]), name);
    LLVMSetInitializer(variable, none.parts[part]);
    LLVMSetThreadLocal(variable, true);
    bool is_private = LLVMGetLinkage(function) == LLVMInternalLinkage;
    LLVMSetLinkage(variable, is_private ? LLVMInternalLinkage : LLVMWeakODRLinkage);
    if (!is_private) LLVMSetVisibility(variable, LLVMHiddenVisibility);
  }
  return passed;
}

/* The function clears what was passed as it starts, so that a call which passes nothing, as one
 * through a pointer, finds nothing there. A function that the linker replaces with a copy from
 * another compiler could leave it set, but then nothing reads it. */
static Buffer parameter_buffer(GHashTable *shadows, Value parameter) {
  Buffer *received = g_hash_table_lookup(shadows, parameter), none = unknown();
  if (received) return *received;
  Value function = LLVMGetParamParent(parameter);
  unsigned at = 0;
  while (LLVMGetParam(function, at) != parameter) at++;
  Buffer passed = passing_variables(function, at);
  g_hash_table_insert(shadows, parameter, received = g_new(Buffer, 1));
  build_at_entry(function);
  *received = load_buffer(&passed);
  store_buffer(none, &passed);
  EACH_USE(use, function) {
    Value call = LLVMGetUser(use);
    if (callee_of(call) != function || at >= LLVMGetNumArgOperands(call)) continue;
    Buffer given = buffer_of(shadows, operand(call, at), call);
    build_before(call);
    store_buffer(given, &passed);
  }
  return *received;
}

static bool calls_by_rule(Value call, RuleKind kind) {
  return callee_of(call) && library_rule(kind, name_of(callee_of(call)));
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
 * file. A declaration has to agree with its definition, unless it gives no length. */
static bool has_final_size(Value global) {
  LLVMLinkage linkage = LLVMGetLinkage(global);
  Type type = LLVMGlobalGetValueType(global);
  bool gives_length = LLVMGetTypeKind(type) == LLVMArrayTypeKind && member_count(type) > 1;
  return (gives_length || !LLVMIsDeclaration(global)) && !LLVMIsThreadLocal(global) &&
         (linkage == LLVMExternalLinkage || linkage == LLVMInternalLinkage);
}

/* A vector may grow while a pointer leads into it, so this takes its capacity. The machine asks for
 * its size at the copy. */
static Buffer vector_buffer(Value call) {
  build_before(call);
  Value words = LLVMBuildLoad2(builder, LLVMArrayType2(PTR, 3), operand(call, 0), "");
  Value first = LLVMBuildExtractValue(builder, words, 0, "");
  Buffer buffer =
      sized(first, LLVMBuildPtrDiff2(builder, I8, LLVMBuildExtractValue(builder, words, 2, ""),
                                     first, ""));
  buffer.parts[VECTOR] = operand(call, 0);
  return buffer;
}

static Buffer buffer_of(GHashTable *shadows, Value pointer, Value before) {
  Value base = pointer_base(pointer);
  if (LLVMIsALoadInst(base) && is_plain_variable(operand(base, 0))) {
    const Buffer *shadow = shadow_of(shadows, operand(base, 0));
    build_before(base);
    return load_buffer(shadow);
  }
  if (LLVMIsAArgument(base)) return parameter_buffer(shadows, base);
  if (calls_by_rule(base, FUNCTION_POINTS_INTO_OBJECT))
    return buffer_of(shadows, operand(base, 0), base);
  if (calls_by_rule(base, FUNCTION_POINTS_INTO_VECTOR)) return vector_buffer(base);
  build_before(before);
  Value size = allocated_size(base);
  if (size && LLVMTypeOf(size) == I64)
    return (Buffer){{base, size, add_host_site(base, ACCESS_NONE, 0), LLVMConstNull(PTR)}};
  if (LLVMIsAAllocaInst(base))
    size = LLVMBuildMul(builder, LLVMBuildIntCast2(builder, operand(base, 0), I64, false, ""),
                        i64(size_of(LLVMGetAllocatedType(base))), "");
  else if (LLVMIsAGlobalVariable(base) && has_final_size(base))
    size = i64(size_of(LLVMGlobalGetValueType(base)));
  else
    return unknown();
  return sized(base, size);
}

static bool is_array(Value base) {
  if (calls_by_rule(base, FUNCTION_POINTS_INTO_OBJECT) ||
      calls_by_rule(base, FUNCTION_POINTS_INTO_VECTOR))
    return true;
  if (LLVMIsAAllocaInst(base))
    return LLVMGetTypeKind(LLVMGetAllocatedType(base)) == LLVMArrayTypeKind ||
           !LLVMIsAConstantInt(operand(base, 0));
  return LLVMIsAGlobalVariable(base) && has_final_size(base) &&
         LLVMGetTypeKind(LLVMGlobalGetValueType(base)) == LLVMArrayTypeKind;
}

void pass_host_buffers(Value call, GHashTable *shadows) {
  Value callee = callee_of(call);
  if (!callee || !LLVMIsDeclaration(callee) || LLVMGetIntrinsicID(callee) ||
      user_site_of(call).flags & SITE_LIBRARY)
    return;
  for (unsigned at = 0; at < smaller(LLVMCountParams(callee), LLVMGetNumArgOperands(call)); at++) {
    if (!is_pointer(operand(call, at)) || !is_array(pointer_base(operand(call, at)))) continue;
    Buffer given = buffer_of(shadows, operand(call, at), call),
           passed = passing_variables(callee, at);
    build_before(call);
    store_buffer(given, &passed);
  }
}

static void describe_argument(Value call, Value site, GHashTable *shadows, unsigned at,
                              bool is_destination) {
  if (at >= LLVMGetNumArgOperands(call) || !is_pointer(operand(call, at))) return;
  Buffer buffer = buffer_of(shadows, operand(call, at), call);
  if (LLVMIsNull(buffer.parts[BASE])) return;
  build_before(call);
  CALL(VOID, "cuemu_host_buffer", site, i32(is_destination), buffer.parts[BASE], buffer.parts[SIZE],
       buffer.parts[SITE], buffer.parts[VECTOR]);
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
                {"^cudaMemcpy(2D)?ToArray", NONE, 3},
                {"^cublasSetVector", NONE, 2},
                {"^cublasGetVector", 4, NONE},
                {"^cublasSetMatrix", NONE, 3},
                {"^cublasGetMatrix", 5, NONE},
                {"^cufftXtMemcpy", 1, 2}};
  if (!calls_prefix(call, "cudaMemcpy") && !calls_prefix(call, "cuMemcpy") &&
      !calls_prefix(call, "cublas") && !calls_prefix(call, "cufft"))
    return;
  for (size_t i = 0; i < G_N_ELEMENTS(copies); i++) {
    if (!g_regex_match_simple(copies[i].pattern, name_of(callee_of(call)), 0, 0)) continue;
    describe_argument(call, site, shadows, copies[i].to, true);
    describe_argument(call, site, shadows, copies[i].from, false);
  }
}
