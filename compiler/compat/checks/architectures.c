/* Features that only newer GPUs have. cuemu offers them all, whatever -arch says. Nothing older
 * than sm_75 is listed, since current nvcc builds for nothing older. */
#include "compiler/compat/checks/checks.h"
#include "compiler/compat/checks/functions.h"

/* sm_90a has features that no other architecture has, not even a later one. */
enum { SM_90A = 1000 };

typedef struct {
  unsigned needs;
  const char *pattern; /* its first group is the name to show */
} Feature;

/* They are matched against a signature without its result. */
static const Feature functions[] = {
    {90, "^(__cluster\\w+|__threadfence_cluster|__isClusterShared|__isCtaShared)\\("},
    {90, "^(cudaGridDependencySynchronize|cudaTriggerProgrammaticLaunchCompletion)\\("},
    {90, "^cooperative_groups::(this_cluster|cluster_group)\\b"},
    {90, "^(atomicAdd)\\w*(<0>)?\\(float[24]\\*"},
    {90, "^(atomicCAS|atomicExch)\\w*<.*, char \\[1\\]>"},
    {90, "^cuda::.*\\b(cp_async_bulk\\w*|barrier_arrive_tx|memcpy_async_tx)[<(]"},
    {80, "^(__reduce_\\w+_sync|__nv_associate_access_property)\\("},
    {80, "^(__hfma2?|__hfma2?_relu|__hfma2?_sat|__hcmadd)(<.*>)?\\(__nv_bfloat16"},
    {80, "^nvcuda::wmma::(\\w+)[<(].*(__nv_bfloat16|precision::tf32|, double)"},
    {80, "^nvcuda::wmma::(__float_to_tf32)\\("},
    {0},
};

#define PART "[\\w.:]*"
/* They are matched against inline PTX. The first row that fits counts. */
static const Feature instructions[] = {
    {SM_90A, "\\b(wgmma|setmaxnreg)\\."},
    {90, "\\b(cp\\.(reduce\\.)?async\\.bulk|stmatrix|elect\\.sync|griddepcontrol|mapa|getctarank|"
         "barrier\\.cluster|st\\.async|red\\.async|multimem|fence\\.proxy\\.async|"
         "fence\\.mbarrier_init|mbarrier\\.(try_wait|complete_tx|(arrive\\.)?expect_tx))\\b"},
    {90, "(shared::cluster|\\.cluster\\b|(?<=[%`])n?cluster\\w+)"},
    {90, "\\b((add|sub|mul|ex2|tanh|setp?|atom|red)\\." PART "bf16(x2)?)\\b"},
    {90, "\\b(mma\\." PART "m16n8" PART "\\.f64)\\b"},
    {89, "\\b((mma|cvt)\\." PART "\\.(e4m3|e5m2)" PART ")"},
    {80, "\\b(cp\\.async|mbarrier|redux\\.sync|createpolicy|applypriority|discard|mma\\.sp)\\b"},
    {80, "\\b(mma\\." PART "m16n8k(4|16|32|64|128|256))\\b"},
    {80, "\\b(w?mma\\." PART "\\.(bf16|tf32|f64))\\b"},
    {80, "\\b((fma|min|max|neg|abs|cvt)\\." PART "(bf16|bf16x2|tf32))\\b"},
    {80, "\\b((min|max)\\." PART "(f16|f16x2|NaN)|cvt\\." PART "f16x2\\.f32)\\b"},
    {80, "\\b(L2::cache_hint|L2::256B)\\b"},
    {0},
};

static bool offers(Architecture target, unsigned needs) {
  return needs == SM_90A ? target.has_specific_features : target.number >= needs;
}

static const GRegex *compiled(const Feature *feature) {
  static GHashTable *all;
  if (!all) all = g_hash_table_new(NULL, NULL);
  if (!g_hash_table_contains(all, feature))
    g_hash_table_insert(all, (void *)feature, g_regex_new(feature->pattern, G_REGEX_RAW, 0, NULL));
  return g_hash_table_lookup(all, feature);
}

typedef struct {
  CuemuSite site;
  unsigned needs;
  const char *name;
} Use;

/* It needs 0 unless `text` has a feature that the target lacks. */
static Use find_feature(const Feature *table, const char *text, Architecture target) {
  for (const Feature *feature = table; feature->pattern; feature++) {
    g_autoptr(GMatchInfo) match = NULL;
    if (offers(target, feature->needs) || !g_regex_match(compiled(feature), text, 0, &match))
      continue;
    g_autofree char *name = g_match_info_fetch(match, 1);
    return (Use){.needs = feature->needs, .name = g_intern_string(name)};
  }
  return (Use){0};
}

/* A template's signature starts with its result, which ends at a space outside all brackets. */
static const char *without_result(const char *signature) {
  const char *start = signature;
  int depth = 0;
  for (const char *at = signature; *at && (depth || *at != '('); at++) {
    depth += (*at == '<') - (*at == '>');
    if (!depth && *at == ' ') start = at + 1;
  }
  return start;
}

static void add_use(GArray *uses, Use use, Value instruction) {
  use.site = user_site_of(instruction);
  if (use.needs && is_users(use.site)) g_array_append_val(uses, use);
}

static void add_calls(GArray *uses, Value callee, Architecture target) {
  GPtrArray *calls = g_ptr_array_new();
  EACH_USE(use, callee) {
    Value call = LLVMGetUser(use);
    if (LLVMIsACallInst(call) && is_users(user_site_of(call))) g_ptr_array_add(calls, call);
  }
  g_autofree char *signature = calls->len ? demangle(name_of(callee)) : NULL;
  Use use = signature ? find_feature(functions, without_result(signature), target) : (Use){0};
  EACH_ITEM(Value, call, calls) add_use(uses, use, call);
  g_ptr_array_unref(calls);
}

static void add_assembly(GArray *uses, Value function, Architecture target) {
  EACH_INSTRUCTION(call, function) {
    if (!is_assembly(call)) continue;
    size_t length;
    const char *start = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(call), &length);
    g_autofree char *text = g_strndup(start, length);
    add_use(uses, find_feature(instructions, text, target), call);
  }
}

/* Our headers turn __cluster_dims__ into an annotation. */
static void add_cluster_kernels(GArray *uses, Module device) {
  Value all = LLVMGetNamedGlobal(device, "llvm.global.annotations");
  for (unsigned i = 0; all && i < operand_count(LLVMGetInitializer(all)); i++) {
    Value annotation = operand(LLVMGetInitializer(all), i);
    if (g_strcmp0(string_of(operand(annotation, 1)), "cuemu.cluster_dims") != 0 ||
        !LLVMIsAFunction(operand(annotation, 0)))
      continue;
    Use use = {function_site(operand(annotation, 0)), 90, "__cluster_dims__"};
    if (is_users(use.site)) g_array_append_val(uses, use);
  }
}

/* PTX that no kernel reaches is dropped before anything reads it. */
static GArray *find_uses(Module device, Architecture target) {
  GArray *uses = g_array_new(false, false, sizeof(Use));
  g_autoptr(GHashTable) reached = functions_reached(device);
  EACH_FUNCTION(function, device) {
    if (!is_users(function_site(function)))
      add_calls(uses, function, target);
    else if (g_hash_table_contains(reached, function))
      add_assembly(uses, function, target);
  }
  if (!offers(target, 90)) add_cluster_kernels(uses, device);
  return uses;
}

bool exceeds_architecture(Module device, Architecture target) {
  g_autoptr(GArray) uses = find_uses(device, target);
  return uses->len;
}

/* One warning is enough: the flag that serves the newest feature serves the others too. */
void check_architecture(Module device, Architecture target) {
  g_autoptr(GArray) uses = find_uses(device, target);
  const Use *newest = NULL;
  for (const Use *use = (Use *)uses->data; use < (Use *)uses->data + uses->len; use++)
    if (!newest || use->needs > newest->needs ||
        (use->needs == newest->needs && use->site.line < newest->site.line))
      newest = use;
  if (!newest) return;
  g_autofree char *needs =
      newest->needs == SM_90A ? g_strdup("90a") : g_strdup_printf("%u", newest->needs);
  warn_refused(place_of(newest->site),
               "this use of '%s' needs sm_%s, and nvcc builds for sm_%u%s; "
               "build with -arch=sm_%s",
               newest->name, needs, target.number, target.is_default ? " by default" : " here",
               needs);
}
