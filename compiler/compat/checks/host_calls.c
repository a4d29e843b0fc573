/* Calls from device code of host functions that clang compiles for both sides: every constexpr
 * function, and all of <complex>. From a __host__ __device__ function nvcc only warns of them. */
#include "compiler/compat/checks/checks.h"
#include "compiler/compat/checks/functions.h"
#include "compiler/compat/declarations.h"

#define RELAXED "--expt-relaxed-constexpr"

enum { SHARED_SPACE = 3 };

typedef enum { UNCLASSIFIED, CALLABLE, CONSTEXPR_HOST, MATH_TEMPLATE, HOST_ONLY } Callee;

static bool matches(const char *pattern, const char *text) {
  return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* nvcc has device versions of the plain overloads in <cmath>, and of two of the templates that
 * serve integers and mixed types. */
static Callee classify_math(const char *name) {
  bool nvcc_has_it = !strchr(name, '<') || matches("^(pow<|copysign<[fd]\\w+, [fd]\\w+>)", name);
  return nvcc_has_it ? CALLABLE : MATH_TEMPLATE;
}

static Callee classify_standard(Value function, CuemuSite site) {
  if (matches("/(cmath|std_abs\\.h)$", site.file->path)) return classify_math(site.function);
  if (matches("/(initializer_list|new)$", site.file->path) ||
      matches("^(move|forward)<", site.function))
    return CALLABLE;
  if (specifiers_at(site.file->path, site.line, site.function).is_constexpr)
    return line_matches(site.file->path, site.line, "= *default") ? CALLABLE : CONSTEXPR_HOST;
  /* The members that the compiler writes run wherever they are called. */
  bool may_be_implicit = matches("[CD][012]E|aSE", name_of(function));
  return may_be_implicit ? CALLABLE : HOST_ONLY;
}

static Callee classify(Value function) {
  CuemuSite site = function_site(function);
  if (!site.file || is_local(function)) return CALLABLE;
  if (!is_users(site))
    return matches("^_ZN?K?St", name_of(function)) &&
                   matches("/c\\+\\+/|/cuda_wrappers/", site.file->path)
               ? classify_standard(function, site)
               : CALLABLE;
  if (says_device(function) || is_kernel_function(function)) return CALLABLE;
  Specifiers words = specifiers_at(site.file->path, site.line, site.function);
  return words.is_constexpr && !line_matches(site.file->path, site.line, "= *default")
             ? CONSTEXPR_HOST
             : CALLABLE;
}

static Callee classify_once(GHashTable *known, Value function) {
  Callee kind = GPOINTER_TO_UINT(g_hash_table_lookup(known, function));
  if (!kind) g_hash_table_insert(known, function, GUINT_TO_POINTER(kind = classify(function)));
  return kind;
}

static void warn_of_constexpr(Place place, const char *name, bool is_standard) {
  warn_refused(
      place,
      "'%s' is a constexpr host function, which nvcc lets device code call only with " RELAXED
      "; add that flag, or %s",
      name, is_standard ? "use its twin in cuda::std" : "declare it __host__ __device__");
}

static void warn_of_call(const CheckedFile *file, CuemuSite site, Value callee, Callee kind) {
  CuemuSite declared = function_site(callee);
  const char *whole = declared.function;
  int length = (int)(g_str_has_prefix(whole, "operator") ? strlen(whole) : strcspn(whole, "<"));
  g_autofree char *name = g_strndup(whole, length);
  if (kind == HOST_ONLY)
    warn_refused(place_of(site),
                 "this '%s' of the C++ library is a host function, which nvcc does not let device "
                 "code call; use its twin in cuda::std",
                 name);
  else if (kind == MATH_TEMPLATE && !file->relaxed_constexpr)
    warn_refused(place_of(site),
                 "in device code nvcc has no '%s' for integers or mixed types; make all its "
                 "arguments float or all double, or add " RELAXED,
                 name);
  else if (kind == CONSTEXPR_HOST && !file->relaxed_constexpr)
    warn_of_constexpr(place_of(site), name, !is_users(declared));
}

/* ---- Calls that clang has evaluated, which leave no trace but the variable that they set ---- */

/* Whether the user declares constexpr functions of this name, and none for the device. */
static bool names_constexpr_host_function(const GPtrArray *texts, const char *name) {
  bool declared = false;
  EACH_ITEM(char *, text, texts) {
    for (Token token = token_at(text); token.length; token = after(token)) {
      if (!is(token, name) || !is(after(token), "(")) continue;
      Specifiers words = specifiers_before(text, token);
      if (!words.is_constexpr || words.in_expression) continue;
      if (words.may_be_qualified) return false;
      declared = true;
    }
  }
  return declared;
}

static void check_constant_expression(const CheckedFile *file, CuemuSite site) {
  static GRegex *call;
  if (!call)
    call = g_regex_new("^[^/;]*(?:\\bconstexpr\\b[^=(;]*=|__shared__[^=(;]*\\[)[^;]*?(?<![\\w:.>])"
                       "(?|(std::numeric_limits<[^;()]*>::\\w+)|([A-Za-z_]\\w*))\\s*\\(",
                       G_REGEX_RAW, 0, NULL);
  const char *line = source_line(site.file->path, site.line);
  g_autoptr(GMatchInfo) match = NULL;
  if (!line || !g_regex_match_full(call, line, (gssize)strcspn(line, "\n"), 0, 0, &match, NULL))
    return;
  g_autofree char *name = g_match_info_fetch(match, 1);
  bool is_standard = g_str_has_prefix(name, "std::");
  if (is_standard || names_constexpr_host_function(file->texts, name))
    warn_of_constexpr(place_of(site), name, is_standard);
}

static bool sets_variable_to_constant(Value instruction) {
  return LLVMIsAStoreInst(instruction) && LLVMIsAConstant(operand(instruction, 0));
}

/* A lambda runs where the function around it does, unless it was handed over from the host. */
static bool runs_only_on_device(const CheckedFile *file, Value function) {
  if (says_host(function)) return false;
  if (!is_lambda(function)) return is_kernel_function(function) || says_device(function);
  Value outer = function_around(file->device, function);
  return outer ? runs_only_on_device(file, outer) : function_around(file->host, function) != NULL;
}

static bool is_in_device_only_function(const CheckedFile *file, Value local) {
  Value outer = function_around(file->device, local);
  return outer && runs_only_on_device(file, outer);
}

static void check_function(const CheckedFile *file, Value function, GHashTable *callees,
                           GHashTable *lines) {
  EACH_INSTRUCTION(instruction, function) {
    Value callee = callee_of(instruction);
    if (!callee && !sets_variable_to_constant(instruction)) continue;
    CuemuSite site = user_site_of(instruction);
    if (!is_users(site)) continue;
    if (callee && classify_once(callees, callee) != CALLABLE)
      warn_of_call(file, site, callee, classify_once(callees, callee));
    else if (!callee && !file->relaxed_constexpr &&
             g_hash_table_add(lines, source_line(site.file->path, site.line)))
      check_constant_expression(file, site);
  }
}

void check_host_calls(const CheckedFile *file) {
  g_autoptr(GHashTable) callees = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
  EACH_FUNCTION(function, file->device) {
    if (is_users(function_site(function)) && runs_only_on_device(file, function))
      check_function(file, function, callees, lines);
  }
  EACH_GLOBAL(global, file->device) {
    if (is_local(global) && !file->relaxed_constexpr && is_users(variable_site(global)) &&
        LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == SHARED_SPACE &&
        is_in_device_only_function(file, global))
      check_constant_expression(file, variable_site(global));
  }
}
