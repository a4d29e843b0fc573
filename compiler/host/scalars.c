/* Telling cuBLAS the size of the variables that it is given as alpha and beta. Some routines take
 * those as `void *`, so neither the language nor a GPU notices one of the wrong type. */
#include "compiler/host/host.h"

/* The value of a variable that is only ever loaded, but for one store; else NULL. */
static Value only_value(Value variable) {
  Value value = NULL;
  if (!LLVMIsAAllocaInst(variable)) return NULL;
  EACH_USE(use, variable) {
    Value user = LLVMGetUser(use);
    if (LLVMIsALoadInst(user) || calls_prefix(user, "llvm.lifetime")) continue;
    if (!LLVMIsAStoreInst(user) || operand(user, 0) == variable || value) return NULL;
    value = operand(user, 0);
  }
  return value;
}

/* The type of the variable that `pointer` is the address of, or NULL. The limit ends a cycle of
 * pointers that are set only from each other. */
static Type variable_type(Value pointer) {
  enum { MAX_COPIES = 8 };
  for (int copies = 0; pointer && LLVMIsALoadInst(pointer) && copies < MAX_COPIES; copies++)
    pointer = only_value(operand(pointer, 0));
  if (!pointer) return NULL;
  if (LLVMIsAAllocaInst(pointer)) return LLVMGetAllocatedType(pointer);
  return LLVMIsAGlobalVariable(pointer) ? LLVMGlobalGetValueType(pointer) : NULL;
}

/* An array, a union or an integer may be mere room for a number of any type. */
static bool is_real_number(Type type) {
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  if (kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind) return true;
  return kind == LLVMStructTypeKind && LLVMTypeIsSized(type) && size_of(type) == sizeof(uint16_t);
}

static void describe_scalar(Value call, Value site, unsigned at, bool is_beta) {
  if (at >= LLVMGetNumArgOperands(call)) return;
  Type type = variable_type(operand(call, at));
  if (!type || !is_real_number(type)) return;
  build_before(call);
  CALL(VOID, "cuemu_host_buffer", site, i32(is_beta), operand(call, at), i64(size_of(type)),
       LLVMConstNull(PTR), LLVMConstNull(PTR));
}

void describe_untyped_scalars(Value call, Value site) {
  enum { NONE = 99 };
  static const struct {
    const char *pattern;
    unsigned alpha, beta;
  } routines[] = {{"^cublasGemm(Batched)?Ex(_64)?$", 6, 13},
                  {"^cublasGemmStridedBatchedEx(_64)?$", 6, 15},
                  {"^cublas(Axpy|Scal)Ex(_64)?$", 2, NONE},
                  {"^cublasLtMatmul$", 2, 7}};
  if (!calls_prefix(call, "cublas")) return;
  for (size_t i = 0; i < G_N_ELEMENTS(routines); i++) {
    if (!g_regex_match_simple(routines[i].pattern, name_of(callee_of(call)), 0, 0)) continue;
    describe_scalar(call, site, routines[i].alpha, false);
    describe_scalar(call, site, routines[i].beta, true);
  }
}
