/* The intrinsics that NVVM has and LLVM lacks. Each becomes the PTX that it stands for. */
#include "compiler/nvvm/nvvm.h"

enum { ANY_MODE = -1 };

/* The operands are numbered from the results on. A mode is a call's second argument. */
static const struct {
  const char *name;
  int mode;
  const char *ptx;
} intrinsics[] = {
    {"shfl.sync.i32", 0, "shfl.sync.idx.b32 $0|$1, $4, $5, $6, $2;"},
    {"shfl.sync.i32", 1, "shfl.sync.up.b32 $0|$1, $4, $5, $6, $2;"},
    {"shfl.sync.i32", 2, "shfl.sync.down.b32 $0|$1, $4, $5, $6, $2;"},
    {"shfl.sync.i32", 3, "shfl.sync.bfly.b32 $0|$1, $4, $5, $6, $2;"},
    {"vote.sync", 0, "mov.b32 $0, 0; vote.sync.all.pred $1, $4, $2;"},
    {"vote.sync", 1, "mov.b32 $0, 0; vote.sync.any.pred $1, $4, $2;"},
    {"vote.sync", 2, "mov.b32 $0, 0; vote.sync.uni.pred $1, $4, $2;"},
    {"vote.sync", 3, "mov.pred $1, 0; vote.sync.ballot.b32 $0, $4, $2;"},
    {"match.all.sync.i32", ANY_MODE, "match.all.sync.b32 $0|$1, $3, $2;"},
    {"match.all.sync.i64", ANY_MODE, "match.all.sync.b64 $0|$1, $3, $2;"},
    {"atomic.load.add.f32.p0f32", ANY_MODE, "atom.add.f32 $0, [$1], $2;"},
    {"atomic.load.add.f64.p0f64", ANY_MODE, "atom.add.f64 $0, [$1], $2;"},
    {"atomic.load.inc.32.p0i32", ANY_MODE, "atom.inc.u32 $0, [$1], $2;"},
    {"atomic.load.dec.32.p0i32", ANY_MODE, "atom.dec.u32 $0, [$1], $2;"},
};

char *hide_nvvm_intrinsics(const char *text) {
  g_autoptr(GString) pattern = g_string_new("(?<=@|@\")llvm\\.nvvm\\.(?=(");
  for (size_t i = 0; i < G_N_ELEMENTS(intrinsics); i++)
    g_string_append_printf(pattern, "%s\\Q%s\\E", i ? "|" : "", intrinsics[i].name);
  g_string_append(pattern, ")[\"(])");
  g_autoptr(GRegex) names = g_regex_new(pattern->str, G_REGEX_RAW, 0, NULL);
  return g_regex_replace_literal(names, text, -1, 0, HIDDEN_INTRINSIC, 0, NULL);
}

static const char *ptx_of(Value call, const char *name) {
  Value mode = LLVMGetNumArgOperands(call) > 1 ? LLVMIsAConstantInt(operand(call, 1)) : NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(intrinsics); i++)
    if (strcmp(intrinsics[i].name, name) == 0 &&
        (intrinsics[i].mode == ANY_MODE ||
         (mode && LLVMConstIntGetSExtValue(mode) == intrinsics[i].mode)))
      return intrinsics[i].ptx;
  fail_at(call, "the mode of llvm.nvvm.%s has to be a constant from 0 to 3", name);
}

static char register_class(Type type) {
  if (type == I1) return 'b';
  if (LLVMGetTypeKind(type) == LLVMFloatTypeKind) return 'f';
  if (LLVMGetTypeKind(type) == LLVMDoubleTypeKind) return 'd';
  return type == I32 ? 'r' : 'l';
}

static void lower_intrinsic(Value call, const char *name) {
  const char *ptx = ptx_of(call, name);
  g_autoptr(GString) constraints = g_string_new(NULL);
  if (is_aggregate(LLVMTypeOf(call)))
    g_string_append(constraints, "=r,=b");
  else
    g_string_append_printf(constraints, "=%c", register_class(LLVMTypeOf(call)));
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    g_string_append_printf(constraints, ",%c", register_class(LLVMTypeOf(operand(call, i))));
  LLVMSetOperand(call, operand_count(call) - 1,
                 LLVMGetInlineAsm(LLVMGetCalledFunctionType(call), ptx, strlen(ptx),
                                  constraints->str, constraints->len, true, false,
                                  LLVMInlineAsmDialectATT, false));
}

void lower_nvvm_intrinsics(Module module) {
  EACH_FUNCTION(function, module) {
    if (!g_str_has_prefix(name_of(function), HIDDEN_INTRINSIC)) continue;
    EACH_USE(use, function) {
      if (callee_of(LLVMGetUser(use)) == function)
        lower_intrinsic(LLVMGetUser(use), name_of(function) + strlen(HIDDEN_INTRINSIC));
    }
  }
}
