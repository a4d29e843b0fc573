/* A wgmma is computed when it is issued. Under a random schedule it may read its shared operands as
 * late as its wait, or as the first use of an accumulator. That makes a difference only if they
 * have been overwritten, and then the thread computes its share again. */
#include "emu/check/hazards/accumulators.h"
#include "emu/device/matrices/mma.h"
#include "emu/execute/fibers/block.h"

static uint32_t own_lane(void) { return cuemu_now.thread->rank % WARP_SIZE; }

void __cuemu_note_product(MmaShape shape, uint64_t a, uint64_t b, uint32_t adds) {
  if (!cuemu_now.checked) return;
  ProductInputs inputs = {shape, a, b, adds, {{0}}};
  const Lines *lines = mma_last_lines(current_block->segment.fast.base, cuemu_now.thread->rank);
  for (unsigned i = 0; i < 2; i++)
    memcpy(inputs.rows[i], lines->rows[own_lane() / 4 + 8 * i], sizeof inputs.rows[i]);
  check_product(&inputs);
}

static uint32_t signs_of(MmaElement type) {
  return type == MMA_TF32 ? 0x80000000 : type <= MMA_BF16 ? 0x80008000 : 0x80808080;
}

/* A read that is out of bounds has been reported already. */
static void read_line(uint32_t *words, uint64_t descriptor, uint32_t outer, bool is_turned,
                      uint32_t signs) {
  const Region *segment = &current_block->segment;
  uint32_t size = is_turned ? 2 : 4;
  for (uint32_t inner = 0; inner < 4 * MMA_MOST_WORDS; inner += size) {
    const char *from = segment->fast.base + __cuemu_mma_locate(descriptor, outer, inner, is_turned);
    if (region_holds(segment, from, size)) memcpy((char *)words + inner, from, size);
  }
  for (unsigned i = 0; i < MMA_MOST_WORDS; i++) words[i] ^= signs;
}

static void read_rows(const ProductInputs *inputs, Lines *lines) {
  unsigned how = inputs->shape.factors, first = cuemu_now.thread->rank / WARP_SIZE % 4 * MMA_ROWS;
  for (unsigned i = 0; i < 2; i++) {
    unsigned row = own_lane() / 4 + 8 * i;
    if (how & MMA_A_IN_SHARED)
      read_line(lines->rows[row], inputs->a, first + row, how & MMA_A_TURNED,
                how & MMA_A_NEGATED ? signs_of(inputs->shape.a) : 0);
    else
      memcpy(lines->rows[row], inputs->rows[i], sizeof inputs->rows[i]);
  }
}

static void compute_again(const Product *product, Accumulator *accumulators) {
  const ProductInputs *inputs = &product->inputs;
  unsigned how = inputs->shape.factors, each = inputs->shape.c == MMA_F16 ? 2 : 4;
  Lines lines = {0};
  read_rows(inputs, &lines);
  for (unsigned step = 0; step < product->count / each; step++, accumulators += each) {
    for (unsigned column = 0; column < MMA_COLUMNS; column++)
      read_line(lines.columns[column], inputs->b, step * MMA_COLUMNS + column, how & MMA_B_TURNED,
                how & MMA_B_NEGATED ? signs_of(inputs->shape.b) : 0);
    uint32_t sums[4] = {0};
    for (unsigned i = 0; i < each; i++) {
      memcpy(&accumulators[i].before, accumulators[i].address, sizeof *sums);
      sums[i] = inputs->adds ? accumulators[i].before : 0;
    }
    mma_multiply_for_lane(inputs->shape, &lines, own_lane(), sums);
    for (unsigned i = 0; i < each; i++) {
      accumulators[i].after = sums[i];
      memcpy(accumulators[i].address, &sums[i], sizeof *sums);
    }
  }
}

static void maybe_read_late(void) {
  Block *block = current_block;
  ProductQueue *queue = block->slice.is_weak ? check_disturbed_products() : NULL;
  if (!queue || choose(CHOICE_OPERANDS, 2, &block->random.stream) == 0) return;
  Accumulator *accumulators = queue->accumulators.items;
  for (size_t i = queue->accumulators.count; i-- > 0;)
    memcpy(accumulators[i].address, &accumulators[i].before, sizeof accumulators[i].before);
  ARRAY_EACH(product, &queue->products) {
    compute_again(product, accumulators);
    accumulators += product->count;
  }
}

void __cuemu_note_product_wait(void) {
  if (cuemu_now.checked) maybe_read_late();
}

void __cuemu_note_accumulator_use(const void *address) {
  if (cuemu_now.checked && check_accumulator_use(address)) maybe_read_late();
}
