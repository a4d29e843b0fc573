/* Labels the functions that could serve as a stream's host function and cannot signal another
 * thread. The runtime assumes that any other host function may tell the host that the work before
 * it has finished, and so reports no race after it. */
#include "abi/callback.h"
#include "compiler/host/host.h"

/* Output, arithmetic and memory, from the C and C++ libraries. */
static bool is_harmless(const char *name) {
  return g_regex_match_simple(
      "^(llvm\\.|cuda[A-Z]|_ZNSo|_ZSt(ls|4endl|16__ostream_insert|16__throw_bad_cast)|_ZNKSt5ctype|"
      "(__)?(f?printf|f?puts|f?putc|putchar|fwrite|fflush|mem(cpy|move|set|cmp)|strlen|free|abs|"
      "(fabs|sqrt|sin|cos|exp|log|pow)f?|assert_fail)(_chk)?$)",
      name, 0, 0);
}

static bool may_signal(Value function, GHashTable *seen) {
  if (!function) return true;
  if (!g_hash_table_add(seen, function)) return false;
  if (LLVMIsDeclaration(function)) return !is_harmless(name_of(function));
  EACH_INSTRUCTION(instruction, function) {
    if (LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
        LLVMIsAFenceInst(instruction))
      return true;
    if (LLVMIsAStoreInst(instruction) &&
        (LLVMGetVolatile(instruction) ||
         LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic))
      return true;
    bool is_call = LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction);
    if (is_call && may_signal(callee_of(instruction), seen)) return true;
  }
  return false;
}

static bool could_be_callback(Value function) {
  Type type = LLVMGlobalGetValueType(function);
  return !LLVMIsDeclaration(function) &&
         (type == LLVMFunctionType(VOID, (Type[]){PTR}, 1, false) ||
          type == LLVMFunctionType(VOID, (Type[]){PTR, I32, PTR}, 3, false));
}

void label_non_signalling_callbacks(Module module) {
  EACH_FUNCTION(function, module) {
    if (!could_be_callback(function)) continue;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    if (may_signal(function, seen)) continue;
    LLVMSetPrefixData(function, LLVMConstStringInContext(context, NO_SIGNAL_PREFIX,
                                                         NO_SIGNAL_PREFIX_BYTES, true));
    if (LLVMGetAlignment(function) < NO_SIGNAL_ALIGNMENT)
      LLVMSetAlignment(function, NO_SIGNAL_ALIGNMENT);
  }
}
