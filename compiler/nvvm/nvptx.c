/* Compiles NVVM IR to PTX with LLVM's own back end. That PTX is for people to read. */
#include "compiler/nvvm/nvvm.h"
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

#define TRIPLE "nvptx64-nvidia-cuda"
/* Numba's adapter adds this to a module whose lines the user did not ask for. */
#define FORCED_LINES "cuemu.forced_lines"

/* The functions of libdevice that are one instruction. The others stay calls. */
static const struct {
  const char *function, *intrinsic, *flushing;
} instructions[] = {
#define FLOAT_AND_DOUBLE(name, intrinsic)                                                          \
  {"__nv_" name "f", "llvm." intrinsic ".f32", NULL}, {                                            \
    "__nv_" name, "llvm." intrinsic ".f64", NULL                                                   \
  }
#define APPROXIMATE(name, intrinsic)                                                               \
  {"__nv_fast_" name, "llvm.nvvm." intrinsic ".approx.f", "llvm.nvvm." intrinsic ".approx.ftz.f"}
    FLOAT_AND_DOUBLE("fabs", "fabs"),   FLOAT_AND_DOUBLE("fmin", "minnum"),
    FLOAT_AND_DOUBLE("fmax", "maxnum"), FLOAT_AND_DOUBLE("fma", "fma"),
    FLOAT_AND_DOUBLE("floor", "floor"), FLOAT_AND_DOUBLE("ceil", "ceil"),
    FLOAT_AND_DOUBLE("trunc", "trunc"), FLOAT_AND_DOUBLE("rint", "rint"),
    FLOAT_AND_DOUBLE("sqrt", "sqrt"),   APPROXIMATE("sinf", "sin"),
    APPROXIMATE("cosf", "cos"),         APPROXIMATE("log2f", "lg2"),
    APPROXIMATE("fdividef", "div"),
};

static void replace_function(Module module, const char *old_name, const char *name) {
  Value function = LLVMGetNamedFunction(module, old_name);
  if (!function || !LLVMIsDeclaration(function)) return;
  Value intrinsic = LLVMGetNamedFunction(module, name);
  if (!intrinsic) intrinsic = LLVMAddFunction(module, name, LLVMGlobalGetValueType(function));
  LLVMReplaceAllUsesWith(function, intrinsic);
  LLVMDeleteFunction(function);
}

static void use_instructions(Module module, const char *options) {
  bool flushes = strstr(options, "-ftz=1");
  if (strstr(options, "-prec-sqrt=0"))
    replace_function(module, "__nv_sqrtf",
                     flushes ? "llvm.nvvm.sqrt.approx.ftz.f" : "llvm.nvvm.sqrt.approx.f");
  for (size_t i = 0; i < G_N_ELEMENTS(instructions); i++) {
    const char *flushing = flushes ? instructions[i].flushing : NULL;
    replace_function(module, instructions[i].function,
                     flushing ? flushing : instructions[i].intrinsic);
  }
}

/* As an instruction, an addition gets the state space of its address, which inline PTX does not. */
static void restore_atomic_addition(Value call) {
  if (!calls_prefix(call, HIDDEN_INTRINSIC "atomic.load.add.")) return;
  build_before(call);
  replace_instruction(call,
                      LLVMBuildAtomicRMW(builder, LLVMAtomicRMWBinOpFAdd, operand(call, 0),
                                         operand(call, 1), LLVMAtomicOrderingMonotonic, false));
}

static void make_name_valid(Value global) {
  if (g_str_has_prefix(name_of(global), "llvm.")) return;
  g_autofree char *name = g_strdup(name_of(global));
  set_name(global, g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "$", '_'));
}

/* PTX has only .file and .loc for lines, and no place for a file's text. */
static char *with_line_directives(const char *text) {
  g_autoptr(GRegex) sources = g_regex_new("^(!\\d+ = !DIFile\\(.*), source: \"[^\"]*\"",
                                          G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
  g_autofree char *bare = g_regex_replace(sources, text, -1, 0, "\\1", 0, NULL);
  GString *result = g_string_new(bare);
  g_string_replace(result, "emissionKind: LineTablesOnly", "emissionKind: DebugDirectivesOnly", 0);
  return g_string_free(result, false);
}

Module nvptx_read(const char *text, const char *options) {
  g_autofree char *hidden = hide_nvvm_intrinsics(text), *source = with_line_directives(hidden);
  Module module = module_parse(source);
  if (LLVMGetNamedMetadataNumOperands(module, FORCED_LINES)) LLVMStripModuleDebugInfo(module);
  EACH_FUNCTION(function, module) {
    if (LLVMIsDeclaration(function)) continue;
    nvvm_apply_options(function, options);
    EACH_INSTRUCTION(instruction, function) restore_atomic_addition(instruction);
  }
  nvvm_drop_marks(module);
  lower_nvvm_intrinsics(module);
  use_instructions(module, options);
  return module;
}

static LLVMTargetMachineRef create_machine(const char *options, bool optimises) {
  static const char flag[] = "-arch=compute_";
  /* Naming NVPTX here would keep cuemu from linking with an LLVM that lacks it. */
  LLVMInitializeAllTargetInfos();
  LLVMInitializeAllTargets();
  LLVMInitializeAllTargetMCs();
  LLVMInitializeAllAsmPrinters();
  LLVMTargetRef target;
  char *error;
  if (LLVMGetTargetFromTriple(TRIPLE, &target, &error)) fail("this LLVM has no NVPTX back end");
  const char *given = strstr(options, flag), *number = given ? given + strlen(flag) : "75";
  g_autofree char *processor = g_strdup_printf("sm_%.*s", (int)strcspn(number, " "), number);
  /* The default version of PTX lacks instructions that Numba uses. Later GPUs imply their own. */
  const char *features = g_ascii_strtoull(number, NULL, 10) <= 90 ? "+ptx85" : "";
  return LLVMCreateTargetMachine(target, TRIPLE, processor, features,
                                 optimises ? LLVMCodeGenLevelAggressive : LLVMCodeGenLevelNone,
                                 LLVMRelocDefault, LLVMCodeModelDefault);
}

/* LLVM would abort at what the back end cannot select. */
static void on_fatal_error(const char *reason) { fail("LLVM's NVPTX back end: %s", reason); }

char *nvptx_compile(Module module, const char *options) {
  LLVMInstallFatalErrorHandler(on_fatal_error);
  bool optimises = !strstr(options, "-opt=0");
  LLVMTargetMachineRef machine = create_machine(options, optimises);
  LLVMSetTarget(module, TRIPLE);
  LLVMSetModuleDataLayout(module, LLVMCreateTargetDataLayout(machine));
  EACH_GLOBAL(global, module) make_name_valid(global);
  module_verify(module, "nvptx");
  LLVMErrorRef failure = LLVMRunPasses(module, optimises ? "default<O3>" : "default<O0>", machine,
                                       LLVMCreatePassBuilderOptions());
  if (failure) fail("internal error: %s", LLVMGetErrorMessage(failure));
  char *error;
  LLVMMemoryBufferRef ptx;
  if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMAssemblyFile, &error, &ptx))
    fail("%s", error);
  return g_strndup(LLVMGetBufferStart(ptx), LLVMGetBufferSize(ptx));
}
