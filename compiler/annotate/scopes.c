/* The scopes of the user's local variables.
 *
 * clang's lifetime markers would add branches to the code, so scopes are taken from the debug
 * information instead. A variable's alloca gets a source location, and the inliner then records in
 * it, as in every other instruction's, which call it belongs to. The variable is in scope at the
 * instructions of that same call whose positions lie within its block. */
#include "compiler/annotate/annotate.h"
#include "compiler/ir/backend.h"
#include "compiler/ir/debug_nodes.h"
#include "compiler/ir/pointers.h"
#include "compiler/ir/sites.h"

#define FIRST_METADATA "cuemu.scope.first"
#define LAST_METADATA "cuemu.scope.last"
#define HOLD "cuemu.hold"

enum { COLUMN_BITS = 10, SCOPE_PARENT = 1, VARIABLE_NAME = 1 };

typedef LLVMMetadataRef Node;

static const Scope whole_function = {NULL, 0, UINT32_MAX};

/* 0 if it has none. */
static uint32_t position_of(Node location) {
  if (!location || !LLVMDILocationGetLine(location)) return 0;
  return LLVMDILocationGetLine(location) << COLUMN_BITS |
         smaller(LLVMDILocationGetColumn(location), (1 << COLUMN_BITS) - 1);
}

static bool is_function(Node scope) {
  return LLVMGetMetadataKind(scope) == LLVMDISubprogramMetadataKind;
}

static Node parent_of(Node scope) {
  return LLVMValueAsMetadata(part(LLVMMetadataAsValue(context, scope), SCOPE_PARENT));
}

bool is_in_block(Value instruction, Node block) {
  Node location = LLVMInstructionGetDebugLoc(instruction);
  Node scope = location ? LLVMDILocationGetScope(location) : NULL;
  while (scope && scope != block) scope = is_function(scope) ? NULL : parent_of(scope);
  return scope != NULL;
}

static void extend(Scope *scope, Value instruction) {
  uint32_t position = position_of(LLVMInstructionGetDebugLoc(instruction));
  if (!position) return;
  scope->first = smaller(scope->first, position);
  scope->last = larger(scope->last, position);
}

GPtrArray *declared_variables(Value function) {
  GPtrArray *variables = g_ptr_array_new();
  Value subprogram = LLVMMetadataAsValue(context, LLVMGetSubprogram(function));
  for (unsigned i = 0; i < part_count(subprogram); i++) {
    Value list = part(subprogram, i);
    for (unsigned at = 0; is_node_of_kind(list, LLVMMDTupleMetadataKind) && at < part_count(list);
         at++)
      if (is_node_of_kind(part(list, at), LLVMDILocalVariableMetadataKind))
        g_ptr_array_add(variables, LLVMValueAsMetadata(part(list, at)));
  }
  return variables;
}

const char *local_name(Node variable, unsigned *length) {
  Value string = part(LLVMMetadataAsValue(context, variable), VARIABLE_NAME);
  *length = 0;
  return string ? LLVMGetMDString(string, length) : "";
}

/* LLVM appends a number to a name that the function has already. */
bool may_declare(Node variable, Value alloca) {
  unsigned length;
  const char *declared = local_name(variable, &length), *name = name_of(alloca);
  if (!length || strncmp(name, declared, length) != 0 ||
      name[length + strspn(name + length, "0123456789")])
    return false;
  EACH_USE(use, alloca) {
    if (is_in_block(LLVMGetUser(use), LLVMDIVariableGetScope(variable))) return true;
  }
  return false;
}

/* The block of every declaration that may be the alloca's, and all the uses of its name. */
static Scope find_scope(Value alloca, GPtrArray *variables, unsigned *line) {
  Scope scope = {NULL, UINT32_MAX, 0};
  EACH_ITEM(Node, variable, variables) {
    if (!may_declare(variable, alloca)) continue;
    Node block = LLVMDIVariableGetScope(variable);
    *line = LLVMDIVariableGetLine(variable);
    if (LLVMGetMetadataKind(block) != LLVMDILexicalBlockMetadataKind) return whole_function;
    EACH_INSTRUCTION(instruction, function_of(alloca)) {
      if (is_in_block(instruction, block)) extend(&scope, instruction);
    }
  }
  if (!scope.last) return whole_function;
  EACH_USE(use, alloca) extend(&scope, LLVMGetUser(use));
  return scope;
}

static bool is_temporary(Value alloca) { return g_str_has_prefix(name_of(alloca), "ref.tmp"); }

/* The store with which `const int &r = f(x + 1);` ends, if `call` is that f. Else NULL. */
static Value declaration_from(Value call) {
  LLVMUseRef use = LLVMIsACallInst(call) ? LLVMGetFirstUse(call) : NULL;
  Value store = use && !LLVMGetNextUse(use) ? LLVMIsAStoreInst(LLVMGetUser(use)) : NULL;
  Value variable = store && is_pointer(call) ? LLVMIsAAllocaInst(operand(store, 1)) : NULL;
  if (!variable || strchr(name_of(variable), '.')) return NULL;
  EACH_USE(other, variable) {
    if (LLVMGetUser(other) != store && !LLVMIsALoadInst(LLVMGetUser(other))) return NULL;
  }
  return store;
}

/* Nothing marks where a temporary ends. But one that is only filled, and passed to a call whose
 * result a declaration keeps, ends with that declaration. */
static Scope scope_of_temporary(Value alloca, unsigned *line) {
  Scope scope = {NULL, UINT32_MAX, 0};
  Value end = NULL;
  EACH_USE(use, alloca) {
    Value user = LLVMGetUser(use), declaration = declaration_from(user);
    if (!declaration && !(LLVMIsAStoreInst(user) && operand(user, 0) != alloca))
      return whole_function;
    extend(&scope, user);
    if (declaration) end = declaration;
  }
  if (!end || !scope.last) return whole_function;
  extend(&scope, end);
  *line = scope.first >> COLUMN_BITS;
  return scope;
}

/* clang places the call of a destructor outside the block that it ends, although the block's other
 * variables still live then. So each scope is extended to all such calls in its function. */
static bool calls_destructor(Value instruction) {
  Value callee = callee_of(instruction);
  return callee &&
         (g_str_has_suffix(name_of(callee), "D1Ev") || g_str_has_suffix(name_of(callee), "D2Ev"));
}

bool has_address_taken(Value alloca) {
  EACH_USE(use, alloca) {
    Value user = LLVMGetUser(use);
    if (!LLVMIsALoadInst(user) && !(LLVMIsAStoreInst(user) && operand(user, 0) != alloca))
      return true;
  }
  return false;
}

bool is_library_function(Value function) {
  Node subprogram = LLVMGetSubprogram(function);
  unsigned line = LLVMDISubprogramGetLine(subprogram);
  return site_in_file(LLVMDIScopeGetFile(subprogram), line).flags & SITE_LIBRARY;
}

void annotate_scopes(Value function) {
  Node subprogram = LLVMGetSubprogram(function);
  unsigned first_line = LLVMDISubprogramGetLine(subprogram);
  if (is_library_function(function)) return;
  g_autoptr(GPtrArray) variables = declared_variables(function);
  g_autoptr(GPtrArray) destructions = g_ptr_array_new();
  EACH_INSTRUCTION(instruction, function) {
    if (calls_destructor(instruction)) g_ptr_array_add(destructions, instruction);
  }
  EACH_IN_BLOCK(alloca, LLVMGetEntryBasicBlock(function)) {
    if (!LLVMIsAAllocaInst(alloca) || !has_address_taken(alloca)) continue;
    unsigned line = first_line;
    Scope scope = is_temporary(alloca) ? scope_of_temporary(alloca, &line)
                                       : find_scope(alloca, variables, &line);
    EACH_ITEM(Value, call, destructions) extend(&scope, call);
    LLVMInstructionSetDebugLoc(
        alloca, LLVMDIBuilderCreateDebugLocation(context, line, 0, subprogram, NULL));
    set_metadata(alloca, FIRST_METADATA, scope.first);
    set_metadata(alloca, LAST_METADATA, scope.last);
  }
}

Scope scope_of(Value variable) {
  uint32_t last = metadata_of(variable, LAST_METADATA);
  Node declaration = last ? LLVMInstructionGetDebugLoc(variable) : NULL;
  if (!declaration || (last == UINT32_MAX && !LLVMDILocationGetInlinedAt(declaration)))
    return whole_function;
  return (Scope){declaration, metadata_of(variable, FIRST_METADATA), last};
}

bool is_outside_scope(const Scope *scope, Value instruction) {
  Node location = LLVMInstructionGetDebugLoc(instruction);
  if (!scope->declaration || !position_of(location)) return false;
  Node call = LLVMDILocationGetInlinedAt(scope->declaration);
  while (location && LLVMDILocationGetInlinedAt(location) != call)
    location = LLVMDILocationGetInlinedAt(location);
  uint32_t position = position_of(location);
  return !location || (position && (position < scope->first || position > scope->last));
}

/* Pointers are not held, since later passes have to see through them. */
void hold_scoped_scalars(Value function) {
  EACH_IN_BLOCK(alloca, LLVMGetEntryBasicBlock(function)) {
    if (!LLVMIsAAllocaInst(alloca) || !metadata_of(alloca, LAST_METADATA)) continue;
    if (is_aggregate(LLVMGetAllocatedType(alloca)) || LLVMGetAllocatedType(alloca) == PTR) continue;
    build_at_entry(function);
    CALL(VOID, HOLD, alloca);
  }
}

static bool is_used_after_scope(Value alloca) {
  Scope scope = scope_of(alloca);
  EACH_USE(use, alloca) {
    Value user = LLVMGetUser(use);
    if (accessed_pointer(user) == alloca && is_outside_scope(&scope, user)) return true;
  }
  return false;
}

void release_scoped_scalars(Module module) {
  Value hold = LLVMGetNamedFunction(module, HOLD);
  if (!hold) return;
  EACH_USE(use, hold) {
    Value call = LLVMGetUser(use);
    if (!is_used_after_scope(operand(call, 0))) LLVMInstructionEraseFromParent(call);
  }
  module_run_passes(module, "function(mem2reg)");
  EACH_USE(use, hold) LLVMInstructionEraseFromParent(LLVMGetUser(use));
  LLVMDeleteFunction(hold);
}
