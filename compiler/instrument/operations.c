/* The operations that instrumented code calls, which an engine has to define. For fibers, those
 * whose names start with hook_ are in emu/inline/, and the others are declared in abi/abi.h. */
#include "compiler/instrument/checker.h"

/* A signature is the result and then the parameters: v is void, b is bool, i has 32 bits, l has 64
 * bits, and p is a pointer. */
static const struct {
  const char *name, *signature;
} operations[] = {
    /* Check an access, and return where to carry it out: at its address, or in scratch memory. */
    {"hook_read", "p(ppiii)"},
    {"hook_read_shared", "p(pplpiii)"},
    {"hook_read_view", "p(ppiiii)"},
    {"hook_read_input", "p(ppiiii)"},
    {"hook_write", "p(ppiiii)"},
    {"hook_write_shared", "p(pplpiiii)"},
    {"hook_write_view", "p(ppiiiii)"},
    /* Move the taints of such an access, and complete a write that went to scratch memory. */
    {"hook_read_taint", "i(ppi)"},
    {"hook_written_taint", "v(ppii)"},
    {"hook_finish_write", "v(pppii)"},
    {"hook_read_scratch", "p()"},
    {"hook_written_scratch", "p()"},
    /* Check an access and carry it out. */
    {"cuemu_read", "v(ppii)"},
    {"cuemu_copy", "v(ppppli)"},
    {"cuemu_fill", "v(ppili)"},
    {"cuemu_atomic", "l(pplliiii)"},
    {"hook_atomic_shared", "l(pplllibii)"},
    /* Check for what only a GPU punishes; see abi/hazards.h. */
    {"hook_reread", "b(ppibpi)"},
    {"hook_non_coherent_read", "v(ppii)"},
    {"hook_check_overlap", "v(pppli)"},
    {"cuemu_write_if_constant", "v(ppi)"},
    {"cuemu_push_frame", "v(iii)"},
    {"cuemu_pop_frame", "v(ii)"},
    /* Describe objects, and the pointers into them that leave a function. */
    {"hook_open_views", "v(p)"},
    {"hook_dynamic_size", "l()"},
    {"hook_escape", "v(ppi)"},
    {"hook_escape_array", "v(ppl)"},
    /* Follow the names of arrays that are carved from one buffer. See abi/carving.h. */
    {"cuemu_carve_buffer", "i(pi)"},
    {"cuemu_carve", "i(ppii)"},
    {"cuemu_carve_save", "v(pi)"},
    {"cuemu_carve_find", "i(p)"},
    {"cuemu_carved_access", "v(plii)"},
    {"hook_carved_read", "v(piii)"},
    {"hook_carved_write", "v(piii)"},
    /* Check the bounds of local variables, and register those whose address escapes. */
    {"hook_local_fits", "b(lliii)"},
    {"hook_locals", "p()"},
    {"hook_add_local", "v(pppi)"},
    {"hook_restore_locals", "v(p)"},
    /* Find the use of a local variable after its scope, and a subscript outside its length. */
    {"hook_set_scope", "v(ppl)"},
    {"cuemu_scope_fault", "v(iii)"},
    {"hook_subscript", "v(bpllpliii)"},
    {"hook_index", "v(lliplii)"},
    /* As hook_read_shared and hook_write_shared, given whether all subscripts fit. */
    {"hook_read_element", "p(ppbpiii)"},
    {"hook_write_element", "p(ppbpiiii)"},
    /* Compute taints, and report the use of a tainted value. */
    {"hook_fill_taints", "v(pli)"},
    {"hook_move_part_taint", "i(ilili)"},
    {"hook_use", "v(iii)"},
    /* Track calls, check a call through a pointer, and pass taints into and out of calls. */
    {"hook_before_call", "v(i)"},
    {"hook_after_call", "v()"},
    {"cuemu_callee", "p(pii)"},
    {"hook_set_argument_taint", "v(ii)"},
    {"hook_argument_taint", "i(i)"},
    {"hook_set_result_taint", "v(ii)"},
    {"hook_result_taint", "i(i)"},
    /* Carry out a warp operation with the taint of its value, and give the taint of its result. */
    {"hook_warp", "l(iiliiii)"},
    {"hook_warp_taint", "i()"},
};

static Type type_named(char letter) {
  switch (letter) {
  case 'v': return VOID;
  case 'b': return I1;
  case 'i': return I32;
  case 'l': return I64;
  default: return PTR;
  }
}

static Type function_type(const char *signature) {
  Type parameters[16];
  unsigned count = 0;
  for (const char *at = signature + 2; *at != ')'; at++) parameters[count++] = type_named(*at);
  return LLVMFunctionType(type_named(*signature), parameters, count, false);
}

void declare_operations(Module module) {
  for (size_t i = 0; i < G_N_ELEMENTS(operations); i++) {
    Value function =
        LLVMAddFunction(module, operations[i].name, function_type(operations[i].signature));
    add_function_attribute(function, "nounwind");
  }
}
