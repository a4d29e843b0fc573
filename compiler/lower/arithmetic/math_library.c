/* A math function becomes an LLVM intrinsic if that gives the exact result. Otherwise it comes from
 * cuemu's device library or, failing that, from the C math library. */
#include "compiler/lower/arithmetic/math_library.h"
#include "compiler/ir/program.h"
#include "compiler/system.h"
#include <dlfcn.h>
#include <gnu/lib-names.h>

#define LIBRARY_PREFIX "cuemu_library_"
#define LIBRARY_TAG "cuemu-library"

static const char *const part_names[] = {"math", "angle", "convert", "integer", "machine"};
static Module parts[G_N_ELEMENTS(part_names)];

/* Each has the name of its LLVM intrinsic. */
static const char *const exact[] = {"sqrt",      "fabs",  "floor", "ceil",     "trunc", "rint",
                                    "nearbyint", "round", "fma",   "copysign", NULL};

/* Intrinsics that LLVM would fold or expand in its own way. */
static const char *const inexact[] = {
    "sin",   "cos",    "tan",    "asin",    "acos",   "atan",   "atan2", "sinh", "cosh",
    "tanh",  "exp",    "exp2",   "exp10",   "log",    "log2",   "log10", "pow",  "ldexp",
    "lrint", "llrint", "lround", "llround", "minnum", "maxnum", NULL};

/* With --use_fast_math, these stand for their fast forms. */
static const char *const have_fast_forms[] = {"sinf", "cosf",   "tanf", "expf", "exp10f",
                                              "logf", "log10f", "powf", NULL};

static Module open_part(size_t at) {
  if (parts[at]) return parts[at];
  g_autofree char *file = g_strdup_printf("library_%s.bc", part_names[at]);
  g_autofree char *path = support_path(file);
  return parts[at] = module_read_lazily(path);
}

/* The number of the part that defines `name`; else -1. */
static int part_with(const char *name) {
  g_autofree char *symbol = g_strconcat(LIBRARY_PREFIX, name, NULL);
  for (size_t at = 0; at < G_N_ELEMENTS(parts); at++)
    if (LLVMGetNamedFunction(open_part(at), symbol)) return (int)at;
  return -1;
}

/* Whether libm has the function. dlsym also finds the rest of the C library through libm, so
 * functions that take pointers are refused: no check would see their accesses. */
static bool is_in_libm(Value call) {
  static void *libm;
  for (unsigned at = 0; at < LLVMGetNumArgOperands(call); at++)
    if (is_pointer(operand(call, at))) return false;
  if (!libm) libm = dlopen(LIBM_SO, RTLD_NOW);
  return libm && LLVMGetNumArgOperands(call) && dlsym(libm, name_of(callee_of(call)));
}

/* Without `nobuiltin` the optimiser would rewrite some calls, and -G would give other bits. */
static void declare_pure(Value function) {
  set_function_tag(function, LIBRARY_TAG, "");
  add_attribute(function, LLVMAttributeFunctionIndex, "memory", 0);
  add_function_attribute(function, "nobuiltin");
  add_function_attribute(function, "willreturn");
}

/* Calls the intrinsic or the function `name` instead. */
static Value redirect(Value call, const char *name) {
  Value arguments[3];
  unsigned count = LLVMGetNumArgOperands(call);
  g_assert(count <= G_N_ELEMENTS(arguments));
  for (unsigned at = 0; at < count; at++) arguments[at] = operand(call, at);
  Value result = g_str_has_prefix(name, "llvm.")
                     ? build_intrinsic(name, arguments, count, (Type[]){LLVMTypeOf(call)}, 1)
                     : build_call(LLVMTypeOf(call), name, arguments, count);
  replace_instruction(call, result);
  return result;
}

static bool is_real(Value value) {
  return is_kind(value, LLVMFloatTypeKind) || is_kind(value, LLVMDoubleTypeKind);
}

/* <cmath> calls some functions through builtins, which arrive as intrinsics. Turns such a call back
 * into one by name and returns it, or returns NULL for any other intrinsic. */
static Value call_by_name(Value call, const char *intrinsic) {
  g_autofree char *stem = g_strndup(intrinsic, strcspn(intrinsic, "."));
  if (!g_strv_contains(inexact, stem) || !is_real(operand(call, 0))) return NULL;
  const char *function = strcmp(stem, "minnum") == 0   ? "fmin"
                         : strcmp(stem, "maxnum") == 0 ? "fmax"
                                                       : stem;
  g_autofree char *name =
      g_strconcat(function, is_kind(operand(call, 0), LLVMFloatTypeKind) ? "f" : "", NULL);
  return redirect(call, name);
}

bool is_fast_math(Value instruction) {
  return is_kind(instruction, LLVMFloatTypeKind) && LLVMCanValueUseFastMathFlags(instruction) &&
         LLVMGetFastMathFlags(instruction) & LLVMFastMathAllowReciprocal;
}

static bool is_square(Value call, const char *stem) {
  return strcmp(stem, "pow") == 0 && LLVMIsAConstantFP(operand(call, 1)) &&
         LLVMConstRealGetDouble(operand(call, 1), &(LLVMBool){0}) == 2;
}

bool lower_library_call(Value call) {
  bool is_fast = is_fast_math(call);
  if (calls_prefix(call, "llvm."))
    call = call_by_name(call, name_of(callee_of(call)) + strlen("llvm."));
  if (!call) return false;
  const char *name = name_of(callee_of(call));
  bool has_suffix = is_kind(call, LLVMFloatTypeKind) && g_str_has_suffix(name, "f");
  g_autofree char *stem = g_strndup(name, strlen(name) - has_suffix);
  build_before(call);
  if (is_real(call) && g_strv_contains(exact, stem)) {
    g_autofree char *intrinsic = g_strconcat("llvm.", stem, NULL);
    redirect(call, intrinsic);
  } else if (is_fast && g_strv_contains(have_fast_forms, name)) {
    g_autofree char *fast_form = g_strconcat("__", name, NULL);
    declare_pure(callee_of(redirect(call, fast_form)));
  } else if (is_square(call, stem)) {
    replace_instruction(call, LLVMBuildFMul(builder, operand(call, 0), operand(call, 0), ""));
  } else if (part_with(name) >= 0 || is_in_libm(call)) {
    declare_pure(callee_of(call));
  } else {
    return false;
  }
  return true;
}

bool is_library_result(Value value) {
  Value callee = LLVMIsACallInst(value) ? callee_of(value) : NULL;
  return callee && function_tag(callee, LIBRARY_TAG) && !strstr(name_of(callee), "_as_") &&
         !calls_prefix(value, "__double2float") && !calls(value, "__cuemu_peek");
}

static bool is_from_library(Value function) {
  return g_str_has_prefix(name_of(function), LIBRARY_PREFIX);
}

/* With this linkage, only the functions that are used are read. */
static void link_part(Module module, size_t at) {
  Module part = g_steal_pointer(&parts[at]);
  module_retarget(part);
  EACH_FUNCTION(function, part) {
    if (is_from_library(function)) LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
  }
  module_link(module, part);
}

void link_library(Module module) {
  bool used[G_N_ELEMENTS(parts)] = {false};
  EACH_FUNCTION(function, module) {
    if (!LLVMIsDeclaration(function) || LLVMGetIntrinsicID(function)) continue;
    int at = part_with(name_of(function));
    if (at < 0) continue;
    g_autofree char *symbol = g_strconcat(LIBRARY_PREFIX, name_of(function), NULL);
    set_name(function, symbol);
    used[at] = true;
  }
  for (size_t at = 0; at < G_N_ELEMENTS(parts); at++)
    if (used[at]) link_part(module, at);
  EACH_FUNCTION(function, module) {
    if (!is_from_library(function)) continue;
    make_internal(function);
    function_use_native_cpu(function);
    add_function_attribute(function, "alwaysinline");
    /* A library function accesses only cuemu's own tables, and its branches are not the program's,
     * so neither is checked. */
    EACH_INSTRUCTION(instruction, function) {
      if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction) ||
          LLVMIsABranchInst(instruction) || LLVMIsASwitchInst(instruction))
        set_metadata(instruction, UNCHECKED_METADATA, 1);
    }
  }
}
