/* ir.h: short forms of what every pass asks of LLVM's C API.
 *
 * The compiler handles one file in a process of its own, so there is one context and one builder,
 * and what a pass allocates may live until the process ends. */
#ifndef CUEMU_IR_H
#define CUEMU_IR_H
#include "abi/abi.h"
#include "compiler/fail.h"
#include <glib.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <string.h>

typedef LLVMValueRef Value;
typedef LLVMTypeRef Type;
typedef LLVMModuleRef Module;
typedef LLVMBasicBlockRef BasicBlock;

extern LLVMContextRef context;
extern LLVMBuilderRef builder;
extern LLVMTargetDataRef layout;

#define VOID LLVMVoidTypeInContext(context)
#define I1 LLVMInt1TypeInContext(context)
#define I8 LLVMInt8TypeInContext(context)
#define I32 LLVMInt32TypeInContext(context)
#define I64 LLVMInt64TypeInContext(context)
#define PTR LLVMPointerTypeInContext(context, 0)

/* These loops allow the body to delete the current item. They skip whatever it inserts directly
 * after that item. */
#define EACH_OF(Item, item, first, next)                                                           \
  for (Item item = (first), item##_next; item && (item##_next = next(item), true);                 \
       item = item##_next)
#define EACH_FUNCTION(function, module)                                                            \
  EACH_OF(Value, function, LLVMGetFirstFunction(module), LLVMGetNextFunction)
#define EACH_GLOBAL(global, module)                                                                \
  EACH_OF(Value, global, LLVMGetFirstGlobal(module), LLVMGetNextGlobal)
#define EACH_BLOCK(block, function)                                                                \
  EACH_OF(BasicBlock, block, LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock)
#define EACH_IN_BLOCK(instruction, block)                                                          \
  EACH_OF(Value, instruction, LLVMGetFirstInstruction(block), LLVMGetNextInstruction)
#define EACH_INSTRUCTION(instruction, function)                                                    \
  EACH_OF(Value, instruction, first_instruction(function), next_instruction)
#define EACH_USE(use, value) EACH_OF(LLVMUseRef, use, LLVMGetFirstUse(value), LLVMGetNextUse)
/* Iterates over a GPtrArray, which the body may append to. `item_at` is the index. */
#define EACH_ITEM(Item, item, array)                                                               \
  for (guint item##_at = 0, item##_go = 1; item##_go && item##_at < (array)->len; item##_at++)     \
    for (Item item = (item##_go = 0, (array)->pdata[item##_at]); !item##_go; item##_go = 1)

/* Expands to an array and its length. */
#define VALUES(...) (Value[]){__VA_ARGS__}, sizeof((Value[]){__VA_ARGS__}) / sizeof(Value)

static inline Value i32(uint32_t number) { return LLVMConstInt(I32, number, false); }
static inline Value i64(uint64_t number) { return LLVMConstInt(I64, number, false); }
static inline Value operand(Value user, unsigned at) { return LLVMGetOperand(user, at); }
static inline unsigned operand_count(Value user) { return (unsigned)LLVMGetNumOperands(user); }
static inline bool is_kind(Value value, LLVMTypeKind kind) {
  return LLVMGetTypeKind(LLVMTypeOf(value)) == kind;
}
static inline bool is_pointer(Value value) { return is_kind(value, LLVMPointerTypeKind); }
static inline uint64_t size_of(Type type) { return LLVMABISizeOfType(layout, type); }
static inline const char *name_of(Value value) { return LLVMGetValueName2(value, &(size_t){0}); }
static inline void set_name(Value value, const char *name) {
  LLVMSetValueName2(value, name, strlen(name));
}
static inline Value function_of(Value instruction) {
  return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

/* The opcode of an instruction or a constant expression; 0 for any other value. */
LLVMOpcode opcode_of(Value value);
Value first_instruction(Value function);
Value next_instruction(Value instruction);
/* A snapshot of the functions that have a body. */
GPtrArray *defined_functions(Module module);
/* The reachable blocks in reverse postorder, so each comes after those that dominate it. */
GPtrArray *blocks_in_order(Value function);

bool is_aggregate(Type type);
unsigned member_count(Type aggregate);
Type member_type(Type aggregate, unsigned at);
uint64_t member_offset(Type aggregate, unsigned at);

/* The function that a call or an invoke names; NULL for an indirect call or another instruction. */
Value callee_of(Value instruction);
bool calls(Value instruction, const char *name);
bool calls_prefix(Value instruction, const char *prefix);
bool is_memory_copy(Value instruction);
bool is_memory_fill(Value instruction);
bool is_assembly(Value instruction);
Value without_casts(Value value);

/* These position the builder, and give what it builds the source position of `instruction`. */
void build_before(Value instruction);
void build_after(Value instruction);
/* Positions the builder at the function's entry, after its allocas. */
void build_at_entry(Value function);
Value build_alloca(Value function, Type type, unsigned alignment, const char *name);
Value build_offset(Value pointer, Value bytes);
/* Declares `name` to return `result` if the module lacks it. Integers are widened or cut to fit. */
Value build_call(Type result, const char *name, Value *arguments, unsigned count);
#define CALL(result, name, ...) build_call(result, name, VALUES(__VA_ARGS__))
/* Calls a hook, a function of emu/inline/, which must have been declared or linked in. */
#define HOOK_CALL(name, ...) build_call(NULL, name, VALUES(__VA_ARGS__))
Value build_intrinsic(const char *name, Value *arguments, unsigned count, Type *overloads,
                      unsigned overload_count);
/* Builds an instruction that does to `operands` what the constant expression does to its own. */
Value build_expression(Value expression, Value *operands);
/* `with` may be NULL if nothing uses the instruction. */
void replace_instruction(Value instruction, Value with);

/* `index` is LLVMAttributeFunctionIndex, 0 for the result, or a parameter's number from 1. `holder`
 * is a function or a call. */
LLVMAttributeRef attribute_of(Value holder, LLVMAttributeIndex index, const char *name);
void remove_attribute(Value holder, LLVMAttributeIndex index, const char *name);
/* The alignment that a function or a call states for its argument `at`, counted from 0; else 1. */
uint64_t argument_alignment(Value holder, unsigned at);
void add_attribute(Value function, LLVMAttributeIndex index, const char *name, uint64_t value);
void add_function_attribute(Value function, const char *name);
bool has_function_attribute(Value function, const char *name);
/* String attributes, which survive cloning. function_tag returns NULL if there is none. */
void set_function_tag(Value function, const char *name, const char *value);
const char *function_tag(Value function, const char *name);

/* A number kept as an instruction's metadata; 0 if there is none. */
void set_metadata(Value instruction, const char *name, uint32_t number);
uint32_t metadata_of(Value instruction, const char *name);
void clear_metadata(Value instruction, const char *name);
/* The operands of a module's named metadata. */
GPtrArray *named_nodes(Module module, const char *name);

Value add_constant(Module module, Value initializer, const char *name);
/* Returns a constant that holds the text, or a null pointer for NULL. */
Value add_string(Module module, const char *text);
/* The text of a constant string; else NULL. */
const char *string_of(Value global);
void make_internal(Value global);
char *demangle(const char *symbol);

#endif
