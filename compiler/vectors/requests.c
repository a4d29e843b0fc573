/* Turns the request of one thread into the check of a group. */
#include "compiler/vectors/requests.h"
#include "abi/groups.h"
#include "compiler/ir/values.h"
#include "compiler/vectors/access.h"

enum { WARP_MASK = 1 };
/* In instructions. A shortcut is several times as long as its access, and so slow to compile. */
enum { LARGEST_WITH_SHORTCUTS = 2000 };

/* This keeps what the rare way needs, such as spills around its call, off the usual one. */
static void expect_first(Value branch) {
  LLVMMetadataRef weights[] = {
      LLVMMDStringInContext2(context, "branch_weights", strlen("branch_weights")),
      LLVMValueAsMetadata(i32(1000)), LLVMValueAsMetadata(i32(1))};
  LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(context, "prof", strlen("prof")),
                  LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, weights, 3)));
}

static void give_up_if(Emitter *emitter, Value condition) {
  BasicBlock here = LLVMGetInsertBlock(builder), next = add_block(emitter);
  if (!emitter->give_up) {
    build_in(emitter->give_up = add_block(emitter));
    add_function_attribute(callee_of(build_call(VOID, "cuemu_give_up", NULL, 0)), "noreturn");
    LLVMBuildUnreachable(builder);
    build_in(here);
  }
  LLVMBuildCondBr(builder, condition, emitter->give_up, next);
  build_in(next);
}

static void require(Emitter *emitter, Value condition) {
  Value fails = complement(get_value(emitter, condition));
  if (!is_uniform(emitter->analysis, condition))
    fails = LLVMBuildIsNotNull(builder,
                               binary(LLVMAnd, vector_to_mask(emitter, fails), emitter->mask), "");
  give_up_if(emitter, fails);
}

static Value first_rank(const Emitter *emitter) {
  return get_value(emitter, thread_register(emitter->analysis, CUEMU_THREAD_RANK));
}

static Value access_bits(Value request, Value site) {
  CuemuGroupAccess access = {0, constant_operand(request, REQUEST_SIZE),
                             larger(1, constant_operand(request, REQUEST_ALIGNMENT)),
                             calls(request, "request_any") ? constant_operand(request, REQUEST_VIEW)
                                                           : NO_VIEW,
                             constant_operand(request, REQUEST_KIND)};
  uint64_t bits;
  memcpy(&bits, &access, sizeof bits);
  return binary(LLVMOr, resize(site, 64, false), i64(bits));
}

/* `inputs` has the request's operands as scalars, with the start in place of the address. */
static void call_check(Value request, Value rank, Value mask, const Value *inputs, int64_t stride) {
  Value access = access_bits(request, inputs[REQUEST_SITE]),
        threads = join_parts(VALUES(rank, resize(mask, 32, false)));
  if (calls(request, "request_shared"))
    CALL(VOID, "cuemu_check_shared", access, threads, inputs[REQUEST_ADDRESS], i64(stride),
         inputs[REQUEST_ORIGIN], inputs[REQUEST_LIMIT]);
  else
    CALL(VOID, "cuemu_check_any", access, threads, inputs[REQUEST_ADDRESS], i64(stride),
         inputs[REQUEST_ORIGIN]);
}

static Value check_one_lane(Emitter *emitter, Value request, Value *inputs) {
  Value rank = binary(LLVMAdd, first_rank(emitter), resize(emitter->lane, 32, false));
  call_check(request, rank, i32(1), inputs, 0);
  return NULL;
}

/* The access trusts the stride, which is wrong if a 32-bit index wraps between two lanes. */
static void require_stride(Emitter *emitter, Value address, Value start, int64_t stride) {
  Value zeros = INTRINSIC("llvm.ctlz", emitter->mask, LLVMConstAllOnes(I1));
  Lane last = {binary(LLVMSub, i64(emitter->analysis->lanes - 1), resize(zeros, 64, false)), NULL};
  give_up_if(emitter, compare(LLVMIntNE, get_lane(emitter, address, last),
                              build_offset(start, with(LLVMMul, last.number, stride))));
}

typedef struct {
  Value request;
  Value start; /* of lane 0; NULL if the addresses are scattered */
  int64_t stride;
} Addresses;

static Value distance(Value from, Value to) {
  Type type = is_kind(to, LLVMVectorTypeKind)
                  ? LLVMVectorType(I64, LLVMGetVectorSize(LLVMTypeOf(to)))
                  : I64;
  return binary(LLVMSub, LLVMBuildPtrToInt(builder, to, type, ""),
                LLVMBuildPtrToInt(builder, from, type, ""));
}

/* Whether the accesses are aligned and within the `limit` bytes at `base`. It may be false because
 * of an idle lane. */
static Value all_fit(Emitter *emitter, Addresses addresses, Value base, Value limit) {
  uint64_t size = constant_operand(addresses.request, REQUEST_SIZE),
           low_bits = larger(1, constant_operand(addresses.request, REQUEST_ALIGNMENT)) - 1;
  if (!addresses.start) {
    Value offsets = distance(build_splat(emitter, base),
                             get_vector(emitter, operand(addresses.request, REQUEST_ADDRESS)));
    Value end = INTRINSIC("llvm.usub.sat", limit, i64(size - 1));
    Value wrong = LLVMBuildIsNotNull(
        builder, binary(LLVMAnd, offsets, build_splat(emitter, i64(low_bits))), "");
    if (limit != i64(SHARED_WINDOW))
      wrong = binary(LLVMOr, wrong, compare(LLVMIntUGE, offsets, build_splat(emitter, end)));
    return LLVMBuildIsNull(builder, binary(LLVMAnd, vector_to_mask(emitter, wrong), emitter->mask),
                           "");
  }
  int64_t reach = addresses.stride * (emitter->analysis->lanes - 1);
  Value lowest = with(LLVMAdd, distance(base, addresses.start), MIN(reach, 0));
  Value is_aligned = LLVMBuildIsNull(
      builder, with(LLVMAnd, with(LLVMOr, lowest, addresses.stride), (int64_t)low_bits), "");
  if (limit == i64(SHARED_WINDOW)) return is_aligned;
  return binary(
      LLVMAnd, is_aligned,
      compare(LLVMIntULT, lowest, INTRINSIC("llvm.usub.sat", limit, i64(ABS(reach) + size - 1))));
}

/* Whether abi/groups.h lets the check be left out; NULL if it never does. */
static Value has_shortcut(Emitter *emitter, Addresses addresses) {
  Value request = addresses.request, run = LLVMGetParam(emitter->function, 0);
  if (constant_operand(request, REQUEST_KIND) == GROUP_STABLE) {
    Value array = get_value(emitter, operand(request, REQUEST_ORIGIN));
    return binary(
        LLVMAnd, HOOK_CALL("hook_fast_is_filled", run, array),
        all_fit(emitter, addresses, array, get_value(emitter, operand(request, REQUEST_LIMIT))));
  }
  if (calls(request, "request_shared") || constant_operand(request, REQUEST_KIND) != GROUP_READ)
    return NULL;
  Value view = operand(request, REQUEST_VIEW);
  if (view == i32(NO_VIEW) ||
      emitter->analysis->written_views >> LLVMConstIntGetZExtValue(view) & 1)
    return NULL;
  return all_fit(emitter, addresses, HOOK_CALL("hook_fast_input", run, view),
                 HOOK_CALL("hook_fast_input_size", run, view));
}

/* Returns the block where both ways meet, and goes on where the shortcut does not hold. */
static BasicBlock skip_if(Emitter *emitter, Value shortcut) {
  BasicBlock check = add_block(emitter), after = add_block(emitter);
  expect_first(LLVMBuildCondBr(builder, shortcut, after, check));
  build_in(check);
  return after;
}

static void check_access(Emitter *emitter, Value request) {
  const Analysis *analysis = emitter->analysis;
  Value address = operand(request, REQUEST_ADDRESS), inputs[REQUEST_LIMIT + 1];
  for (unsigned at = REQUEST_SITE; at <= REQUEST_LIMIT; at++) {
    if (!is_uniform(analysis, operand(request, at))) {
      emit_by_lane(emitter, request, check_one_lane);
      return;
    }
    inputs[at] = get_value(emitter, operand(request, at));
  }
  Shape shape = shape_of(analysis, address);
  Addresses addresses = {request, NULL, SCATTERED};
  if (shape.kind != SHAPE_VARYING && shape.stride == (int32_t)shape.stride) {
    addresses = (Addresses){request, strided_base(emitter, address, shape.stride), shape.stride};
    if (shape.kind == SHAPE_WIDENED)
      require_stride(emitter, address, addresses.start, shape.stride);
  }
  Value shortcut =
      analysis->size <= LARGEST_WITH_SHORTCUTS ? has_shortcut(emitter, addresses) : NULL;
  BasicBlock after = shortcut ? skip_if(emitter, shortcut) : NULL;
  inputs[REQUEST_ADDRESS] =
      addresses.start ? addresses.start : take_buffer(emitter, get_vector(emitter, address));
  call_check(request, first_rank(emitter), emitter->mask, inputs, addresses.stride);
  if (!after) return;
  LLVMBuildBr(builder, after);
  build_in(after);
}

void vectorise_request(Emitter *emitter, Value request) {
  if (is_access_request(request))
    check_access(emitter, request);
  else if (calls(request, "request_that"))
    require(emitter, operand(request, 0));
  else
    give_up_if(emitter, HOOK_CALL("hook_fast_is_endless", LLVMGetParam(emitter->function, 0)));
}

void check_warp_operation(Emitter *emitter, Value call, Value sources) {
  Value mask = operand(call, WARP_MASK);
  BasicBlock whole = add_block(emitter), partial = add_block(emitter), after = add_block(emitter);
  Value common = is_uniform(emitter->analysis, mask) ? get_value(emitter, mask) : i32(0);
  LLVMBuildCondBr(builder, compare_with(LLVMIntEQ, binary(LLVMAnd, common, emitter->mask), -1),
                  whole, partial);
  build_in(whole);
  if (constant_operand(call, 0) == CUEMU_WARP_SYNC)
    CALL(VOID, "cuemu_check_warp_barrier", first_rank(emitter));
  LLVMBuildBr(builder, after);
  build_in(partial);
  Value masks = take_buffer(emitter, get_vector(emitter, mask));
  CALL(VOID, "cuemu_check_warp", emitter->mask, masks,
       sources ? take_buffer(emitter, sources) : LLVMConstNull(PTR));
  LLVMBuildBr(builder, after);
  build_in(after);
}
