/* Operands of inline PTX, and gcc's atomic builtins in device code. */
#include "compiler/compat/checks/checks.h"
#include "compiler/compat/checks/functions.h"
#include "compiler/compat/declarations.h"

/* What the constraint needs, if the operand is something else. */
static const char *unmet_need(const char *constraint, Value value) {
  static const struct {
    const char *constraint, *need;
    unsigned bytes;
    bool takes_real;
  } registers[] = {{"h", "a 16-bit integer", 2, false},
                   {"r", "a 32-bit integer", 4, false},
                   {"l", "a 64-bit integer or a pointer", 8, false},
                   {"f", "a float", 4, true},
                   {"d", "a double", 8, true}};
  if (strcmp(constraint, "n") == 0) return LLVMIsAConstant(value) ? NULL : "a constant";
  bool is_real = is_kind(value, LLVMFloatTypeKind) || is_kind(value, LLVMDoubleTypeKind);
  for (size_t i = 0; i < G_N_ELEMENTS(registers); i++)
    if (strcmp(constraint, registers[i].constraint) == 0 &&
        (size_of(LLVMTypeOf(value)) != registers[i].bytes || (is_real && !registers[i].takes_real)))
      return registers[i].need;
  return NULL;
}

static void check_inputs(Value call, CuemuSite site) {
  size_t length;
  const char *start = LLVMGetInlineAsmConstraintString(LLVMGetCalledValue(call), &length);
  g_autofree char *list = g_strndup(start, length);
  g_auto(GStrv) constraints = g_strsplit(list, ",", -1);
  unsigned at = 0;
  for (char **constraint = constraints; *constraint && at < LLVMGetNumArgOperands(call);
       constraint++) {
    /* An output is the call's result, unless it goes through memory. */
    if (**constraint == '=' && !strchr(*constraint, '*')) continue;
    const char *need = unmet_need(*constraint, operand(call, at++));
    if (need)
      warn_refused(place_of(site),
                   "for the constraint \"%s\" nvcc needs %s; change the constraint "
                   "or the operand",
                   *constraint, need);
  }
}

static void check_builtin_atomic(CuemuSite site) {
  if (line_matches(site.file->path, site.line, "^[^/]*\\b__(sync|atomic)_\\w+\\s*\\("))
    warn_refused(place_of(site), "to nvcc gcc's atomic builtins are host functions; use atomicAdd "
                                 "and its kin, or cuda::atomic_ref");
}

void check_instructions(Module device) {
  EACH_FUNCTION(function, device) {
    if (!is_users(function_site(function))) continue;
    EACH_INSTRUCTION(instruction, function) {

      bool is_atomic = LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction);
      if ((!is_assembly(instruction) && !is_atomic) || !is_users(user_site_of(instruction)))
        continue;
      if (is_assembly(instruction))
        check_inputs(instruction, user_site_of(instruction));
      else
        check_builtin_atomic(user_site_of(instruction));
    }
  }
}
