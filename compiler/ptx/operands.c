/* An instruction's types, modifiers and operands. */
#include "compiler/ir/sites.h"
#include "compiler/ir/program.h"
#include "compiler/ptx/emit.h"

const PtxType *ptx_type(const char *name) {
  static const PtxType types[] = {
      {"pred", 'p', 1, 1, 0, 0},    {"b8", 'b', 8, 1, 0, 0},      {"b16", 'b', 16, 1, 0, 0},
      {"b32", 'b', 32, 1, 0, 0},    {"b64", 'b', 64, 1, 0, 0},    {"u8", 'u', 8, 1, 0, 0},
      {"u16", 'u', 16, 1, 0, 0},    {"u32", 'u', 32, 1, 0, 0},    {"u64", 'u', 64, 1, 0, 0},
      {"s8", 's', 8, 1, 0, 0},      {"s16", 's', 16, 1, 0, 0},    {"s32", 's', 32, 1, 0, 0},
      {"s64", 's', 64, 1, 0, 0},    {"f16", 'f', 16, 1, 5, 10},   {"f16x2", 'f', 32, 2, 5, 10},
      {"bf16", 'f', 16, 1, 8, 7},   {"bf16x2", 'f', 32, 2, 8, 7}, {"tf32", 'f', 32, 1, 8, 10},
      {"f32", 'f', 32, 1, 8, 23},   {"f64", 'f', 64, 1, 11, 52},  {"e4m3x2", 'f', 16, 2, 4, 3},
      {"e5m2x2", 'f', 16, 2, 5, 2}, {"e4m3", 'f', 8, 1, 4, 3},    {"e5m2", 'f', 8, 1, 5, 2},
      {"u16x2", 'U', 32, 2, 0, 0},  {"s16x2", 'S', 32, 2, 0, 0},  {"b128", 'B', 128, 1, 0, 0},
      {"u4", 'n', 4, 1, 0, 0},      {"s4", 'n', 4, 1, 0, 0},      {"u2", 'n', 2, 1, 0, 0},
      {"s2", 'n', 2, 1, 0, 0},      {"b1", 'n', 1, 1, 0, 0}};
  for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
    if (strcmp(types[i].name, name) == 0) return &types[i];
  return NULL;
}

void ptx_fail(const Instruction *in, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  fail_at(in->anchor, "the PTX instruction '%s' %s", in->statement->name, message);
}

bool take(Instruction *in, const char *modifier) {
  for (char **own = in->modifiers; *own; own++) {
    if (strcmp(*own, modifier) != 0) continue;
    **own = '\0';
    return true;
  }
  return false;
}

int take_one(Instruction *in, const char *choices) {
  g_auto(GStrv) words = g_strsplit(choices, " ", -1);
  for (int at = 0; words[at]; at++)
    if (take(in, words[at])) return at;
  return -1;
}

int need_one(Instruction *in, const char *choices) {
  int at = take_one(in, choices);
  if (at < 0) ptx_fail(in, "is supported only with one of these modifiers: %s", choices);
  return at;
}

void take_all(Instruction *in, const char *choices) {
  while (take_one(in, choices) >= 0) {
  }
}

const PtxType *type_at(const Instruction *in, unsigned at) {
  if (at >= in->type_count) ptx_fail(in, "lacks a type, or has one that is not supported");
  return in->types[at];
}

const PtxOperand *operand_at(const Instruction *in, unsigned at) {
  if (!has_operand(in, at)) ptx_fail(in, "has too few operands");
  return in->statement->operands[at];
}

const PtxOperand *element_of(const Instruction *in, unsigned at, unsigned element, unsigned count) {
  const PtxOperand *whole = operand_at(in, at);
  if ((whole->kind == PTX_VECTOR ? whole->part_count : 1) != count)
    ptx_fail(in, "needs %u element%s in operand %u", count, count == 1 ? "" : "s", at + 1);
  return whole->kind == PTX_VECTOR ? whole->parts[element] : whole;
}

Value new_register(const PtxFunction *function, Type type) {
  Value home = build_alloca(function->function, type, 16, "ptx");
  LLVMBuilderRef at_top = LLVMCreateBuilderInContext(context);
  Value first = home;
  while (LLVMIsAAllocaInst(first)) first = LLVMGetNextInstruction(first);
  LLVMPositionBuilderBefore(at_top, first);
  LLVMBuildStore(at_top, LLVMConstNull(type), home);
  LLVMDisposeBuilder(at_top);
  return home;
}

static const PtxArgument *argument_of(const Instruction *in, const PtxOperand *operand) {
  if (operand->number >= in->arguments->len)
    ptx_fail(in, "names %%%llu, which the asm statement lacks",
             (unsigned long long)operand->number);
  return &g_array_index(in->arguments, PtxArgument, operand->number);
}

/* NULL unless the operand is a register. */
static Value home_of(const Instruction *in, const PtxOperand *operand) {
  if (operand->kind == PTX_ARGUMENT) return argument_of(in, operand)->home;
  const GPtrArray *scopes = in->function->scopes;
  Value home = NULL;
  for (guint at = scopes->len; operand->kind == PTX_NAME && at-- > 0 && !home;)
    home = g_hash_table_lookup(scopes->pdata[at], operand->name);
  return home;
}

static Value content_of(Value home) {
  return LLVMBuildLoad2(builder, LLVMGetAllocatedType(home), home, "");
}

/* With the register's own type. */
static Value read_plain(Instruction *in, const PtxOperand *operand) {
  if (operand->selector) ptx_fail(in, "takes no selector such as '.%s'", operand->selector);
  Value home = home_of(in, operand);
  if (home) return content_of(home);
  if (operand->kind == PTX_INTEGER) return i64(operand->number);
  if (operand->kind == PTX_SINGLE) return as_type(i32(operand->number), F32);
  if (operand->kind == PTX_DOUBLE) return as_type(i64(operand->number), F64);
  if (operand->kind != PTX_NAME) ptx_fail(in, "has an operand of the wrong form");
  Value special = special_register(operand->name);
  if (!special)
    ptx_fail(in, "names '%s', which is neither a declared register nor a supported special one",
             operand->name);
  if (g_str_equal(operand->name, "%smid") || g_str_equal(operand->name, "%warpid"))
    set_function_tag(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)), PLACEMENT_TAG, "");
  return special;
}

static Value read_vector(Instruction *in, const PtxOperand *vector, const PtxType *type) {
  Value parts[4];
  unsigned count = vector->part_count;
  if ((count != 1 && count != 2 && count != 4) || type->bits / count < 8)
    ptx_fail(in, "cannot pack %u elements", count);
  for (unsigned i = 0; i < count; i++)
    parts[i] = as_type(read_plain(in, vector->parts[i]), int_type(type->bits / count));
  return join_parts(parts, count);
}

Value read_operand(Instruction *in, const PtxOperand *operand, const PtxType *type) {
  if (operand->kind == PTX_VECTOR) return read_vector(in, operand, type);
  Value value = read_plain(in, operand);
  bool is_literal = operand->kind == PTX_SINGLE || operand->kind == PTX_DOUBLE;
  Type real = type->bits == 64 ? F64 : F32;
  if (is_literal && (type->kind == 'f' || type->bits == 32))
    value = LLVMBuildFPCast(builder, value, real, "");
  else if (operand->kind == PTX_INTEGER && type->kind == 'f' && lane_bits(type) >= 32)
    value = LLVMBuildSIToFP(builder, value, real, "");
  value = as_bits(value);
  value = type->kind == 'p' ? compare_with(LLVMIntNE, value, 0) : resize(value, type->bits, true);
  if (!operand->negated) return value;
  if (type->kind == 'p') return complement(value);
  if (type->kind != 'f') return LLVMBuildNeg(builder, value, "");
  if (type->lanes > 1) ptx_fail(in, "cannot negate a packed operand");
  return binary(LLVMXor, value, with(LLVMShl, like(value, 1), type->bits - 1));
}

void assign(Instruction *in, Value home, Value value) {
  LLVMBuildStore(builder, in->if_guard ? pick(in->if_guard, value, content_of(home)) : value, home);
}

void write_operand(Instruction *in, const PtxOperand *operand, Value value, bool is_signed) {
  if (operand->kind == PTX_VECTOR) {
    unsigned bits = width_of(value) / operand->part_count;
    if (bits < 8 || width_of(value) % operand->part_count)
      ptx_fail(in, "cannot unpack %u elements", operand->part_count);
    for (unsigned i = 0; i < operand->part_count; i++)
      write_operand(in, operand->parts[i], part_of(as_bits(value), i, bits), is_signed);
    return;
  }
  if (operand->kind == PTX_NAME && strcmp(operand->name, "_") == 0) return;
  Value home = home_of(in, operand);
  if (!home && operand->kind == PTX_NAME)
    ptx_fail(in, "writes to '%s', which is not a declared register", operand->name);
  if (!home || operand->negated || operand->selector)
    ptx_fail(in, "writes to something that is not a register");
  Type type = LLVMGetAllocatedType(home);
  if (is_signed) value = resize(value, (unsigned)LLVMSizeOfTypeInBits(layout, type), true);
  assign(in, home, as_type(value, type));
}

Value read_as(Instruction *in, unsigned at, const char *type) {
  return read_operand(in, operand_at(in, at), ptx_type(type));
}

Value source(Instruction *in, unsigned at) {
  return read_operand(in, operand_at(in, at), type_at(in, 0));
}

bool is_predicate(const Instruction *in, const PtxOperand *operand) {
  Value home = home_of(in, operand);
  return home && LLVMGetAllocatedType(home) == I1;
}

/* NULL unless the operand is a constant. */
static Value constant_at(const Instruction *in, unsigned at) {
  const PtxOperand *operand = operand_at(in, at);
  if (operand->kind == PTX_INTEGER) return i64(operand->number);
  Value value = operand->kind == PTX_ARGUMENT ? argument_of(in, operand)->initial : NULL;
  return value ? LLVMIsAConstantInt(value) : NULL;
}

bool is_immediate(const Instruction *in, unsigned at) { return constant_at(in, at); }

uint64_t immediate(Instruction *in, unsigned at) {
  if (!is_immediate(in, at)) ptx_fail(in, "needs a constant as operand %u", at + 1);
  return LLVMConstIntGetZExtValue(constant_at(in, at));
}

void set_result(Instruction *in, Value value) {
  write_operand(in, operand_at(in, 0), value,
                in->type_count && is_signed(in) && width_of(value) > 1);
}

void set_results(Instruction *in, Value value, Value predicate) {
  const PtxOperand *target = operand_at(in, 0);
  write_operand(in, target->kind == PTX_PAIR ? target->parts[0] : target, value, false);
  if (target->kind == PTX_PAIR) write_operand(in, target->parts[1], predicate, false);
}

Value read_address(Instruction *in, unsigned at) {
  const PtxOperand *address = operand_at(in, at);
  if (address->kind != PTX_ADDRESS)
    ptx_fail(in, "needs an address in brackets as operand %u", at + 1);
  Value sum = read_plain(in, address->parts[0]);
  if (!is_pointer(sum)) sum = as_bits(sum);
  for (unsigned i = 1; i < address->part_count; i++) {
    Value term = read_operand(in, address->parts[i], ptx_type("s64"));
    sum = is_pointer(sum) ? build_offset(sum, term)
                          : binary(LLVMAdd, sum, resize(term, width_of(sum), true));
  }
  return sum;
}
