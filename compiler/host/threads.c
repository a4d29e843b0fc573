/* Telling the checker where host threads synchronise (abi/host_sync.h). A call counts as
 * synchronising in every way unless it is known not to, or its callee was compiled here too. */
#include "abi/host_sync.h"
#include "compiler/host/host.h"

/* Memory, text, output, arithmetic, clocks, exceptions and containers; CUDA itself; and the waits
 * of futures, whose order comes from an atomic. Sleeping orders nothing. */
static const char neutral_calls[] =
    "^(llvm\\.|hook_|(__)?cuemu_|(__)?cuda[A-Z]|cu[A-Z]|nvtx|_Z(nw|na|dl|da)|_ZNSo|_ZNSaI|"
    "_ZSt(ls|4endl|5flush|9terminate|16__ostream_insert|[0-9]+__throw_|[0-9]+_Rb_tree_|15future_)|"
    "_ZNK?St(5ctype|9basic_ios|8ios_base|6locale|6chrono|8__detail|7__cxx1112basic_string|"
    "15__exception_ptr|13__future_base12_Result_base|28__atomic_futex_unsigned_base|"
    "18condition_variable[CD]|6thread(6_StateD|6detach|20hardware_concurrency))|"
    "__cxa_(atexit|thread_atexit|begin_catch|end_catch|allocate_exception|free_exception|throw|"
    "rethrow)|omp_(get_|set_num_threads|set_dynamic|in_parallel|init_|destroy_)|"
    "__kmpc_(global_thread_num|push_|for_static_|dispatch_(init|next|deinit)|(end_)?(master|masked|"
    "single)$)|pthread_(self|exit|equal|detach|[gs]etspecific|[a-z]*attr_.*|[a-z]+_(init|destroy))$"
    "|"
    "(__)?(v?(f|s|sn)?printf|f?puts|f?putc|putchar|fwrite|fflush|perror|mem(cpy|move|set|cmp|chr)|"
    "bcmp|str(len|n?cmp|n?cpy|n?cat|r?chr|str|dup|to[a-z]+)|ato[ilf]|(m|c|re|aligned_)alloc|free|"
    "posix_memalign|getenv|s?rand(om|_r)?|[ds]rand48|l?abs|time|clock(_gettime)?|gettimeofday|"
    "(u|nano)?sleep|sched_yield|errno_location|dynamic_cast|sem_(init|destroy)|"
    "(fabs|sqrt|cbrt|a?(sin|cos|tan)h?|atan2|exp2?|log(2|10)?|pow|floor|ceil|l?round|fmod|fmin|"
    "fmax|erf)[fl]?)(_chk)?$)";

/* Where the address of the object is: in an argument, or in the first field of what that points
 * to. A call that matches several rows synchronises on all their objects. */
static const struct {
  const char *pattern;
  HostSync sync;
  unsigned argument;
  bool is_in_field;
} known_calls[] = {
    {"^(pthread_((mutex|spin|rwlock)_[a-z]*lock|cond_(signal|broadcast|[a-z]*wait)|barrier_wait|"
     "once|join)|sem_(post|[a-z]*wait)|omp_(un)?set_(nest_)?lock|omp_test_(nest_)?lock|"
     "__cxa_guard_[a-z]+)$|^_ZNSt18condition_variable(4wait|10notify_)",
     HOST_SYNC_OBJECT, 0, false},
    {"^pthread_cond_[a-z]*wait$", HOST_SYNC_OBJECT, 1, false},
    {"^_ZNSt18condition_variable4wait", HOST_SYNC_OBJECT, 1, true},
    {"^_ZNSt6thread4joinEv$", HOST_SYNC_OBJECT, 0, true},
    {"^__kmpc_(end_)?critical", HOST_SYNC_OBJECT, 2, false},
    {"^pthread_create$|^_ZNSt6thread15_M_start_thread", HOST_SYNC_CREATE, 0, false},
    {"^__kmpc_fork_call$", HOST_SYNC_FORK, 0, false},
    {"^__kmpc_barrier$", HOST_SYNC_BARRIER, 0, false},
    {"^__kmpc_serialized_parallel$", HOST_SYNC_SERIALISE, 0, false}};

static bool matches(GRegex **compiled, const char *pattern, Value function) {
  if (!*compiled) *compiled = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  return g_regex_match(*compiled, name_of(function), 0, NULL);
}

static bool is_call(Value value) { return LLVMIsACallInst(value) || LLVMIsAInvokeInst(value); }

static Value enter(HostSync sync, Value address) {
  if (address && is_kind(address, LLVMIntegerTypeKind))
    address = LLVMBuildIntToPtr(builder, address, PTR, "");
  return CALL(I32, "cuemu_host_enter", i32(sync), address ? address : LLVMConstNull(PTR));
}

/* Other branches may lead to where an invoke goes on, and they bring no token. */
static Value token_after_invoke(Value invoke, Value token) {
  BasicBlock next = LLVMGetNormalDest(invoke);
  Value first = LLVMGetFirstInstruction(next);
  LLVMPositionBuilderBefore(builder, first);
  Value phi = LLVMBuildPhi(builder, I32, "");
  EACH_USE(use, LLVMBasicBlockAsValue(next)) {
    Value branch = LLVMGetUser(use);
    if (!LLVMIsAInstruction(branch)) continue;
    LLVMAddIncoming(phi, &(Value){branch == invoke ? token : i32(0)},
                    &(BasicBlock){LLVMGetInstructionParent(branch)}, 1);
  }
  while (LLVMIsAPHINode(first)) first = LLVMGetNextInstruction(first);
  build_before(first);
  return phi;
}

/* An exception skips this, which leaves the thread with more order than it should have. */
static void leave_after(Value call, Value token) {
  if (LLVMIsAInvokeInst(call))
    token = token_after_invoke(call, token);
  else if (LLVMGetTailCallKind(call) != LLVMTailCallKindMustTail)
    build_after(call);
  else
    return;
  HOOK_CALL("hook_host_leave", token);
}

static bool wrap_known_call(Value call, Value callee) {
  static GRegex *compiled[G_N_ELEMENTS(known_calls)];
  bool is_known = false;
  for (size_t i = 0; i < G_N_ELEMENTS(known_calls); i++) {
    if (known_calls[i].argument >= LLVMGetNumArgOperands(call) ||
        !matches(&compiled[i], known_calls[i].pattern, callee))
      continue;
    build_before(call);
    Value address = operand(call, known_calls[i].argument);
    if (known_calls[i].is_in_field) address = LLVMBuildLoad2(builder, PTR, address, "");
    leave_after(call, enter(known_calls[i].sync, address));
    is_known = true;
  }
  return is_known;
}

/* Only the running program can tell whether the callee was compiled here. */
static void wrap_unknown_call(Value call) {
  build_before(call);
  leave_after(call, HOOK_CALL("hook_host_call", LLVMGetCalledValue(call)));
}

static bool instrument_call(Value call) {
  static GRegex *neutral;
  Value callee = callee_of(call);
  if (is_assembly(call)) {
    build_before(call);
    leave_after(call, enter(HOST_SYNC_UNSEEN, NULL));
    return true;
  }
  if (callee && (!LLVMIsDeclaration(callee) || matches(&neutral, neutral_calls, callee)))
    return false;
  if (!callee || !wrap_known_call(call, callee)) wrap_unknown_call(call);
  return true;
}

/* Relaxed and volatile accesses count too, since they do order a processor that has fences. */
static bool instrument_access(Value instruction) {
  bool is_load = LLVMIsALoadInst(instruction), is_store = LLVMIsAStoreInst(instruction);
  if (is_load || is_store
          ? !LLVMGetVolatile(instruction) &&
                LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic
          : !LLVMIsAAtomicRMWInst(instruction) && !LLVMIsAAtomicCmpXchgInst(instruction))
    return false;
  Value address = operand(instruction, is_store);
  if (LLVMTypeOf(address) != PTR) return false;
  build_before(instruction);
  if (!is_load) CALL(VOID, "cuemu_host_will_signal", address);
  build_after(instruction);
  if (!is_store) CALL(VOID, "cuemu_host_has_polled", address);
  return true;
}

/* Whether the function is the routine that a call of `starter` runs in other threads. */
static bool is_started_by(Value function, const char *starter) {
  enum { ROUTINE_ARGUMENT = 2 };
  EACH_USE(use, function) {
    Value call = LLVMGetUser(use);
    if (calls(call, starter) && LLVMGetNumArgOperands(call) > ROUTINE_ARGUMENT &&
        operand(call, ROUTINE_ARGUMENT) == function)
      return true;
  }
  return false;
}

static void instrument_region(Value function) {
  Value token = enter(HOST_SYNC_REGION, NULL);
  EACH_BLOCK(block, function) {
    Value end = LLVMGetBasicBlockTerminator(block);
    if (!LLVMIsAReturnInst(end)) continue;
    build_before(end);
    HOOK_CALL("hook_host_leave", token);
  }
}

/* A thread's order is tracked only below one of these functions. Any other code may have been
 * called by code that synchronises unseen. */
static void instrument_entry(Value function) {
  const char *name = name_of(function);
  build_at_entry(function);
  if (strcmp(name, "main") == 0)
    enter(HOST_SYNC_MAIN, NULL);
  else if (is_started_by(function, "__kmpc_fork_call"))
    instrument_region(function);
  else if (is_started_by(function, "pthread_create") ||
           (g_str_has_prefix(name, "_ZNSt6thread11_State_impl") && strstr(name, "6_M_runEv")))
    enter(HOST_SYNC_THREAD, NULL);
}

static bool is_replaceable(Value function) {
  LLVMLinkage linkage = LLVMGetLinkage(function);
  return linkage != LLVMExternalLinkage && linkage != LLVMInternalLinkage &&
         linkage != LLVMPrivateLinkage;
}

/* The linker may take another compiler's copy of an inline function, such as std::mutex::lock. */
static void wrap_replaceable_calls(GPtrArray *synchronising) {
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  EACH_ITEM(Value, function, synchronising) {
    if (!g_hash_table_add(seen, function)) continue;
    EACH_USE(use, function) {
      Value call = LLVMGetUser(use);
      if (!is_call(call) || callee_of(call) != function) continue;
      if (is_replaceable(function)) wrap_unknown_call(call);
      g_ptr_array_add(synchronising, function_of(call));
    }
  }
}

static void label(Value function) {
  if (LLVMHasPrefixData(function)) return;
  LLVMSetPrefixData(function, LLVMConstStringInContext(context, INSTRUMENTED_PREFIX,
                                                       NO_SIGNAL_PREFIX_BYTES, true));
  if (LLVMGetAlignment(function) < NO_SIGNAL_ALIGNMENT)
    LLVMSetAlignment(function, NO_SIGNAL_ALIGNMENT);
}

void instrument_host_threads(Module module) {
  g_autoptr(GPtrArray) functions = defined_functions(module), synchronising = g_ptr_array_new();
  EACH_ITEM(Value, function, functions) {
    if (is_hook(function) || has_function_attribute(function, "naked")) continue;
    bool synchronises = false;
    EACH_INSTRUCTION(instruction, function) {
      synchronises |=
          is_call(instruction) ? instrument_call(instruction) : instrument_access(instruction);
    }
    if (synchronises) g_ptr_array_add(synchronising, function);
    instrument_entry(function);
    label(function);
  }
  wrap_replaceable_calls(synchronising);
}
