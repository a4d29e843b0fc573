/* Calls of the runtime API from device code. nvcc finds them in a library, which only a separate
 * device link takes in. */
#include "compiler/compat/checks/checks.h"
#include "compiler/compat/checks/functions.h"

#define IN_THE_LIBRARY                                                                             \
  "^cuda((Get|PeekAt)LastError|StreamCreateWithFlags|EventCreateWithFlags|Mem(cpy|set)Async)(?="   \
  "\\()"

static void check_calls(Value callee, const char *name, GHashTable *reached) {
  EACH_USE(use, callee) {
    Value call = LLVMGetUser(use);
    if (LLVMIsACallInst(call) && g_hash_table_contains(reached, function_of(call)) &&
        is_users(user_site_of(call)))
      warn_refused(place_of(user_site_of(call)),
                   "nvcc lets device code call '%s' only with -rdc=true; add that flag", name);
  }
}

void check_device_runtime(const CheckedFile *file) {
  if (file->relocatable) return;
  g_autoptr(GHashTable) reached = functions_reached(file->device);
  EACH_FUNCTION(function, file->device) {
    if (!strstr(name_of(function), "cuda") || is_users(function_site(function))) continue;
    g_autofree char *name = demangle(name_of(function));
    if (!g_regex_match_simple(IN_THE_LIBRARY, name, G_REGEX_RAW, 0)) continue;
    name[strcspn(name, "(")] = '\0';
    check_calls(function, name, reached);
  }
}
