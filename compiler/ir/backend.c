#include "compiler/ir/backend.h"
#include "compiler/system.h"
#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>

#define HOOK_TAG "cuemu-hook"

static LLVMTargetMachineRef machine;

/* Warnings here are about code that we generated, which the user cannot act on. */
static void on_diagnostic(LLVMDiagnosticInfoRef info, void *unused) {
  (void)unused;
  if (LLVMGetDiagInfoSeverity(info) == LLVMDSError) fail("%s", LLVMGetDiagInfoDescription(info));
}

void backend_start(void) {
  if (context) return;
  /* Otherwise reading an invalid module aborts, before we can say what is wrong in the source. */
  LLVMParseCommandLineOptions(2, (const char *[]){"cuemu", "-disable-auto-upgrade-debug-info"}, "");
  context = LLVMContextCreate();
  LLVMContextSetDiagnosticHandler(context, on_diagnostic, NULL);
  builder = LLVMCreateBuilderInContext(context);
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  LLVMInitializeNativeAsmParser();
  char *triple = LLVMGetDefaultTargetTriple(), *error;
  LLVMTargetRef target;
  if (LLVMGetTargetFromTriple(triple, &target, &error)) fail("%s", error);
  machine = LLVMCreateTargetMachine(target, triple, "", "", LLVMCodeGenLevelDefault, LLVMRelocPIC,
                                    LLVMCodeModelDefault);
  layout = LLVMCreateTargetDataLayout(machine);
}

Module module_read(const char *path) {
  LLVMMemoryBufferRef buffer;
  char *error;
  Module module;
  if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &error))
    fail("cannot read '%s': %s", path, error);
  if (LLVMParseBitcodeInContext2(context, buffer, &module)) fail("'%s' is not LLVM bitcode", path);
  LLVMDisposeMemoryBuffer(buffer);
  return module;
}

Module module_read_lazily(const char *path) {
  LLVMMemoryBufferRef buffer;
  char *error;
  Module module;
  if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &error))
    fail("cannot read '%s': %s", path, error);
  if (LLVMGetBitcodeModuleInContext2(context, buffer, &module))
    fail("'%s' is not LLVM bitcode", path);
  return module;
}

Module module_parse(const char *text) {
  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "IR");
  char *error;
  Module module;
  if (LLVMParseIRInContext(context, buffer, &module, &error) ||
      LLVMVerifyModule(module, LLVMReturnStatusAction, &error))
    fail("this is not valid LLVM IR: %.2000s", error);
  module_retarget(module);
  return module;
}

void module_retarget(Module module) {
  LLVMSetTarget(module, LLVMGetTargetMachineTriple(machine));
  LLVMSetModuleDataLayout(module, layout);
}

typedef struct {
  const char *name, *features;
} Processor;

#define LEVEL_2 "+sse3,+ssse3,+sse4.1,+sse4.2,+popcnt"
#define LEVEL_3 LEVEL_2 ",+avx,+avx2,+bmi,+bmi2,+f16c,+fma,+lzcnt,+movbe"
#define LEVEL_4 LEVEL_3 ",+avx512f,+avx512bw,+avx512cd,+avx512dq,+avx512vl"

static Processor choose_processor(void) {
  static const Processor levels[] = {
      {"x86-64-v2", LEVEL_2}, {"x86-64-v3", LEVEL_3}, {"x86-64-v4", LEVEL_4}};
  const char *wanted = g_getenv("CUEMU_CPU");
  if (!wanted || !*wanted || strcmp(wanted, "native") == 0)
    return (Processor){LLVMGetHostCPUName(), LLVMGetHostCPUFeatures()};
  if (!g_str_has_prefix(LLVMGetDefaultTargetTriple(), "x86_64"))
    fail("CUEMU_CPU is '%s', but can only be 'native' on this machine", wanted);
  for (size_t i = 0; i < G_N_ELEMENTS(levels); i++)
    if (strcmp(wanted, levels[i].name) == 0) return levels[i];
  fail("CUEMU_CPU is '%s', but has to be native, x86-64-v2, x86-64-v3 or x86-64-v4", wanted);
}

static const Processor *processor(void) {
  static Processor chosen;
  if (!chosen.name) chosen = choose_processor();
  return &chosen;
}

const char *native_features(void) { return processor()->features; }

bool native_has(const char *feature) {
  g_autofree char *all = g_strconcat(native_features(), ",", NULL),
                  *word = g_strconcat("+", feature, ",", NULL);
  return strstr(all, word);
}

void function_use_native_cpu(Value function) {
  set_function_tag(function, "target-cpu", processor()->name);
  set_function_tag(function, "tune-cpu", processor()->name);
  set_function_tag(function, "target-features", native_features());
}

/* On processors where LLVM considers gather instructions slow, it emits a branch for each lane
 * instead, which is slower still. So we declare them fast. */
void function_use_native_vectors(Value function) {
  function_use_native_cpu(function);
  if (!native_has("avx2")) return;
  g_autofree char *features = g_strconcat(native_features(), ",+fast-gather", NULL);
  set_function_tag(function, "target-features", features);
}

void module_link(Module module, Module other) {
  if (LLVMLinkModules2(module, other)) fail("internal error: cannot link two modules");
}

void module_link_hooks(Module module, const char *name) {
  g_autofree char *file = g_strconcat(name, ".bc", NULL), *path = support_path(file);
  Module hooks = module_read(path);
  module_retarget(hooks);
  EACH_FUNCTION(function, hooks) {
    if (LLVMIsDeclaration(function)) continue;
    Value declared = LLVMGetNamedFunction(module, name_of(function));
    if (declared && LLVMIsDeclaration(declared) &&
        LLVMGlobalGetValueType(declared) != LLVMGlobalGetValueType(function))
      fail("internal error: %s is declared and defined with different types", name_of(function));
    set_function_tag(function, HOOK_TAG, name);
    /* LLVM inlines a function only into one that has all of its target features, so a hook must
     * state none. */
    static const char *const tags[] = {"target-cpu", "tune-cpu", "target-features"};
    for (size_t i = 0; i < G_N_ELEMENTS(tags); i++)
      LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, tags[i],
                                       strlen(tags[i]));
  }
  module_link(module, hooks);
}

bool is_hook(Value function) { return function_tag(function, HOOK_TAG); }

void module_internalise_hooks(Module module) {
  EACH_FUNCTION(function, module) {
    if (is_hook(function)) make_internal(function);
  }
}

void module_run_passes(Module module, const char *passes) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetLoopVectorization(options, true);
  LLVMPassBuilderOptionsSetSLPVectorization(options, true);
  LLVMErrorRef error = LLVMRunPasses(module, passes, machine, options);
  if (error) fail("internal error: %s", LLVMGetErrorMessage(error));
  LLVMDisposePassBuilderOptions(options);
}

void module_verify(Module module, const char *stage) {
  char *problem;
  if (LLVMVerifyModule(module, LLVMReturnStatusAction, &problem))
    fail("internal error: bad IR at stage '%s':\n%.2000s", stage, problem);
  LLVMDisposeMessage(problem);
}

void module_checkpoint(Module module, const char *stage) {
  static unsigned count;
  const char *folder = g_getenv("CUEMU_DUMP_IR");
  if (!folder) return;
  g_autofree char *path = g_strdup_printf("%s/%02u-%s.ll", folder, ++count, stage);
  char *error;
  if (LLVMPrintModuleToFile(module, path, &error)) fail("cannot write '%s': %s", path, error);
  module_verify(module, stage);
}

void module_generate_code(Module module, const char *path) {
  module_verify(module, "final");
  char *error;
  if (LLVMTargetMachineEmitToFile(machine, module, path, LLVMObjectFile, &error))
    fail("cannot write '%s': %s", path, error);
}
