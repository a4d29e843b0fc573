/* Finds functions that a program defines although current CUDA has them too, as older programs
 * often do. Here the program's definition wins (see CUEMU_REPLACEABLE in cuemu/device/bits.h), but
 * nvcc refuses it. */
#include "compiler/compat/checks/checks.h"
#include "compiler/compat/checks/functions.h"

#define SCOPES "(_block|_system)?"
#define COUNTER "int|unsigned int|unsigned long long"
#define REAL "(float|double)"
#define LANE_VALUE "((unsigned )?(int|long|long long)|float|double)"
#define SPECIAL "(rsqrt|rcbrt|sinpi|cospi|erfinv|erfcinv|erfcx|normcdf|normcdfinv|cyl_bessel_i[01])"

/* Regular expressions for a whole signature. A name in a namespace matches none. */
static const char *const built_in[] = {
    "(min|max)\\((unsigned )?(int|long|long long), (unsigned )?\\3\\)",
    "(min|max)\\(" REAL ", " REAL "\\)",
    "u(min|max)\\(unsigned int, unsigned int\\)",
    "ll(min|max)\\(long long, long long\\)",
    "ull(min|max)\\(unsigned long long, unsigned long long\\)",
    "atomicAdd" SCOPES "\\((" COUNTER "|float|double|__half2?|__nv_bfloat162?)\\*, \\2\\)",
    "atomicExch" SCOPES "\\((" COUNTER "|float)\\*, \\2\\)",
    "atomicSub" SCOPES "\\((int|unsigned int)\\*, \\2\\)",
    "atomic(Inc|Dec)" SCOPES "\\(unsigned int\\*, unsigned int\\)",
    "atomic(Min|Max|And|Or|Xor)" SCOPES "\\((" COUNTER "|long long)\\*, \\3\\)",
    "atomicCAS" SCOPES "\\((" COUNTER ")\\*, \\2, \\2\\)",
    "atomicCAS\\((unsigned short)\\*, \\1, \\1\\)",
    "__shfl(_xor)?(\\(|_sync\\(unsigned int, )" LANE_VALUE ", int, int\\)",
    "__shfl_(up|down)(\\(|_sync\\(unsigned int, )" LANE_VALUE ", unsigned int, int\\)",
    "__(ballot|any|all)_sync\\(unsigned int, int\\)",
    SPECIAL "(\\(double\\)|f?\\(float\\))",
};

static bool is_built_in(const char *signature) {
  static GRegex *any;
  if (!any) {
    /* In a (?| ) group each alternative numbers its own groups from 1. */
    g_autoptr(GString) pattern = g_string_new("^(?|");
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++)
      g_string_append_printf(pattern, "%s%s", i ? "|" : "", built_in[i]);
    any = g_regex_new(g_string_append(pattern, ")$")->str, G_REGEX_RAW, 0, NULL);
  }
  return g_regex_match(any, signature, 0, NULL);
}

void check_redefinitions(Module module) {
  EACH_FUNCTION(function, module) {
    CuemuSite site = function_site(function);
    if (!is_users(site)) continue;
    g_autofree char *signature = demangle(name_of(function));
    if (is_built_in(signature))
      warn_refused(place_of(site),
                   "CUDA itself defines '%s', and nvcc refuses a second definition; remove or "
                   "rename yours",
                   signature);
  }
}
