/* A whole asm statement: its scopes, registers, labels and branches. */
#include "compiler/ir/sites.h"
#include "compiler/ptx/emit.h"

static void move_to_builder(Value instruction) {
  g_autofree char *name = g_strdup(name_of(instruction));
  LLVMInstructionRemoveFromParent(instruction);
  LLVMInsertIntoBuilderWithName(builder, instruction, name);
}

/* Moves what comes before the anchor into a new block, and leaves the builder at its open end. The
 * old block keeps the terminator, so the phis of its successors stay true. */
static BasicBlock split_before(Value anchor) {
  BasicBlock tail = LLVMGetInstructionParent(anchor);
  BasicBlock head = LLVMInsertBasicBlockInContext(context, tail, "ptx");
  Value terminator = LLVMGetBasicBlockTerminator(tail);
  LLVMSetCurrentDebugLocation2(builder, NULL);
  LLVMInstructionRemoveFromParent(terminator);
  LLVMReplaceAllUsesWith(LLVMBasicBlockAsValue(tail), LLVMBasicBlockAsValue(head));
  LLVMPositionBuilderAtEnd(builder, tail);
  LLVMInsertIntoBuilder(builder, terminator);
  LLVMPositionBuilderAtEnd(builder, head);
  while (LLVMGetFirstInstruction(tail) != anchor) move_to_builder(LLVMGetFirstInstruction(tail));
  LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(anchor));
  return tail;
}

Value add_label(Value anchor) {
  Value jump = LLVMBuildBr(builder, split_before(anchor));
  build_before(anchor);
  return jump;
}

Value begin_if(Value anchor, Value condition) {
  BasicBlock rest = split_before(anchor);
  Value branch = LLVMBuildCondBr(builder, condition, rest, rest);
  build_before(anchor);
  return branch;
}

void end_if(Value anchor, Value branch) {
  LLVMSetSuccessor(branch, 1, LLVMGetSuccessor(add_label(anchor), 0));
}

void aim_jump(Value jump, Value place) { LLVMSetSuccessor(jump, 0, LLVMGetSuccessor(place, 0)); }

Value jump_if(Value anchor, Value condition, Value place) {
  Value jump = begin_if(anchor, condition);
  if (place) aim_jump(jump, place);
  return jump;
}

Repeat begin_repeat(Instruction *in, Value count) {
  Repeat repeat = {.home = new_register(in->function, I32)};
  LLVMBuildStore(builder, i32(0), repeat.home);
  repeat.top = add_label(in->anchor);
  repeat.index = LLVMBuildLoad2(builder, I32, repeat.home, "");
  repeat.test = begin_if(in->anchor, compare(LLVMIntULT, repeat.index, resize(count, 32, false)));
  return repeat;
}

void end_repeat(Instruction *in, const Repeat *repeat) {
  LLVMBuildStore(builder, with(LLVMAdd, repeat->index, 1), repeat->home);
  Value back = add_label(in->anchor);
  LLVMSetSuccessor(repeat->test, 1, LLVMGetSuccessor(back, 0));
  aim_jump(back, repeat->top);
}

/* The labels within one pair of braces. */
typedef struct Labels {
  GHashTable *places;
  struct Labels *outer;
} Labels;

typedef struct {
  Value jump;
  const char *label;
  const Labels *labels;
} Branch;

static Labels *open_labels(Labels *outer) {
  Labels *labels = g_new(Labels, 1);
  *labels = (Labels){g_hash_table_new(g_str_hash, g_str_equal), outer};
  return labels;
}

static void resolve(Value anchor, const Branch *branch) {
  for (const Labels *labels = branch->labels; labels; labels = labels->outer) {
    Value place = g_hash_table_lookup(labels->places, branch->label);
    if (!place) continue;
    aim_jump(branch->jump, place);
    return;
  }
  fail_at(anchor, "the PTX label '%s' is not in this asm statement", branch->label);
}

static Branch emit_branch(Instruction *in, const Labels *labels) {
  const PtxOperand *guard = in->statement->guard, *target = operand_at(in, 0);
  if (target->kind != PTX_NAME || has_operand(in, 1)) ptx_fail(in, "needs a label");
  Value taken = guard ? read_operand(in, guard, ptx_type("pred")) : LLVMConstAllOnes(I1);
  return (Branch){jump_if(in->anchor, taken, NULL), target->name, labels};
}

static void declare_register(PtxFunction *function, Value anchor, const PtxStatement *statement) {
  const PtxType *type = ptx_type(statement->type);
  if (!type) fail_at(anchor, "PTX registers of type '.%s' are not supported", statement->type);
  g_hash_table_insert(function->scopes->pdata[function->scopes->len - 1], g_strdup(statement->name),
                      new_register(function, int_type(type->bits)));
}

static void open_scope(PtxFunction *function) {
  g_ptr_array_add(function->scopes, g_hash_table_new(g_str_hash, g_str_equal));
}

void ptx_emit_text(PtxFunction *function, Value anchor, const char *source,
                   const GArray *arguments) {
  PtxText *text = ptx_parse(source);
  if (text->error) fail_at(anchor, "cannot read this inline PTX: %s", text->error);
  if (!function->scopes->len) open_scope(function);
  g_autoptr(GArray) branches = g_array_new(false, false, sizeof(Branch));
  Labels *labels = open_labels(NULL);
  for (guint at = 0; at < text->statements->len; at++) {
    const PtxStatement *statement = &g_array_index(text->statements, PtxStatement, at);
    Instruction in = {
        .function = function, .anchor = anchor, .arguments = arguments, .statement = statement};
    if (statement->kind == PTX_OPEN) {
      open_scope(function);
      labels = open_labels(labels);
    } else if (statement->kind == PTX_CLOSE) {
      if (function->scopes->len == 1) fail_at(anchor, "this inline PTX has a '}' too many");
      g_ptr_array_remove_index(function->scopes, function->scopes->len - 1);
      if (labels->outer) labels = labels->outer;
    } else if (statement->kind == PTX_REGISTER) {
      declare_register(function, anchor, statement);
    } else if (statement->kind == PTX_LABEL) {
      if (!g_hash_table_insert(labels->places, (char *)statement->name, add_label(anchor)))
        fail_at(anchor, "the PTX label '%s' is defined twice", statement->name);
    } else if (strcmp(statement->name, "bra") == 0 || strcmp(statement->name, "bra.uni") == 0) {
      g_array_append_vals(branches, (Branch[]){emit_branch(&in, labels)}, 1);
    } else {
      ptx_emit_instruction(&in);
    }
  }
  for (guint at = 0; at < branches->len; at++)
    resolve(anchor, &g_array_index(branches, Branch, at));
  ptx_text_free(text);
}
