/* To clang any lambda can run on either side. nvcc lets one cross from the host to a kernel only as
 * an "extended lambda": marked __device__, and built with a flag. A class that is local to a host
 * function cannot cross at all. */
#include "compiler/compat/checks/checks.h"
#include "compiler/compat/checks/functions.h"
#include "compiler/compat/declarations.h"

/* The IR does not show whether a lambda is declared __device__, so these two read its source line.
 * If a macro writes the lambda or its qualifier, both return false. */
static bool is_annotated(Value body, CuemuSite site) {
  return says_host(body) || line_matches(site.file->path, site.line, "^[^/]*\\]\\s*__device__");
}

static bool is_unannotated(CuemuSite site) {
  return line_matches(site.file->path, site.line,
                      "^(?!.*\\]\\s*[A-Z_]).*\\[[^]]*\\]\\s*(\\([^()]*\\)\\s*)?(mutable|{|->)");
}

static bool is_from_host(const CheckedFile *file, Value local) {
  return !function_around(file->device, local) && function_around(file->host, local);
}

static void check_lambda(const CheckedFile *file, Value body, CuemuSite site) {
  bool crosses = is_from_host(file, body);
  /* No warning is due if the program tests __CUDACC_EXTENDED_LAMBDA__, since it then has a
   * fallback, or if the lambda is one that a fix-it made from a launch in device code. */
  if (crosses && is_unannotated(site))
    warn_refused(place_of(site),
                 "nvcc lets a kernel run a lambda from host code only if it is marked; write "
                 "[=] __device__ (...) and build with --extended-lambda");
  else if ((crosses || is_annotated(body, site)) && !file->extended_lambdas &&
           !any_text_matches(file->texts, "__CUDACC_EXTENDED_LAMBDA__|__cuemu::launch"))
    warn_refused(place_of(site),
                 "nvcc takes __device__ on a lambda only with --extended-lambda; add that flag");
}

void check_lambdas(const CheckedFile *file) {
  EACH_FUNCTION(function, file->device) {
    CuemuSite site = function_site(function);
    if (!is_users(site) || !is_local(function)) continue;
    if (is_lambda(function))
      check_lambda(file, function, site);
    else if (g_str_has_prefix(site.function, "operator()") && is_from_host(file, function))
      warn_refused(place_of(site), "nvcc does not let a kernel take a class that is defined inside "
                                   "a host function; move the class out");
  }
}
