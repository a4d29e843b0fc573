#include "emu/check/hazards/accumulators.h"
#include "emu/check/async_reads.h"

void check_product(const ProductInputs *inputs) {
  CheckedBlock *block = cuemu_now.checked;
  const GroupHistory *groups = async_reads_groups(block, CUEMU_WGMMA);
  ARRAY_APPEND(
      &async_reads_products(block)->products,
      ((Product){*inputs, cuemu_now.site, groups->commits, groups->waits, 0, UINTPTR_MAX, 0}));
}

void __cuemu_note_accumulator(void *address, unsigned before, unsigned after) {
  if (!cuemu_now.checked) return;
  ProductQueue *queue = async_reads_products(cuemu_now.checked);
  Product *product = &queue->products.items[queue->products.count - 1];
  ARRAY_APPEND(&queue->accumulators, ((Accumulator){address, before, after}));
  product->count++;
  product->lowest = smaller(product->lowest, (uintptr_t)address);
  product->highest = larger(product->highest, (uintptr_t)address);
}

static void report(CheckedBlock *block, const Product *product) {
  const TaskRecord *launch = block->launch.task->record;
  Place use = place_of_running(block, cuemu_now.site, "use");
  Place issued =
      place_in_launch(launch, block->order.rank, cuemu_now.thread->rank, product->site, "write");
  Finding *finding = finding_open(KIND_LOCAL_UNINIT, SEVERITY_WARNING, use, &issued, NULL);
  if (!finding) return;
  finding->message = emu_format("an accumulator is used before its wgmma was waited for");
  finding->places[0].label = emu_format("by %s", place_who(&use).text);
  finding->places[1].note = emu_format("PTX leaves its registers undefined until then; ptxas may "
                                       "add a wait, which costs the overlap");
  PendingWork work = async_reads_work(block, CUEMU_WGMMA);
  work.group = product->group;
  work.waits_before = product->waits_before;
  explain_pending_work(finding, &work);
  finding_close(finding);
}

static bool has_accumulator(const Product *product, const Accumulator *first, const char *address) {
  if ((uintptr_t)address < product->lowest || (uintptr_t)address > product->highest) return false;
  for (uint32_t i = 0; i < product->count; i++)
    if (first[i].address == address) return true;
  return false;
}

/* The newest product decides, since the wait has to cover that one too. */
bool check_accumulator_use(const char *address) {
  CheckedBlock *block = cuemu_now.checked;
  if (!block->async_reads || !address) return false;
  const ProductQueue *queue = async_reads_products(block);
  for (size_t i = queue->products.count, first = queue->accumulators.count; i-- > 0;) {
    const Product *product = &queue->products.items[i];
    first -= product->count;
    if (!has_accumulator(product, queue->accumulators.items + first, address)) continue;
    report(block, product);
    return true;
  }
  return false;
}

static bool is_live(CheckedBlock *block, const char *address) {
  Object object;
  object_locate(block, address, 0, &object);
  return object.kind == OBJECT_LOCAL && object_holds(&object, address, sizeof(uint32_t));
}

/* Whether a later product, or else the variable, still has the value that this one left. */
static bool is_intact(const ProductQueue *queue, const Accumulator *own) {
  const Accumulator *end = queue->accumulators.items + queue->accumulators.count;
  for (const Accumulator *later = own + 1; later < end; later++)
    if (later->address == own->address) return later->before == own->after;
  return memcmp(own->address, &own->after, sizeof own->after) == 0;
}

ProductQueue *check_disturbed_products(void) {
  CheckedBlock *block = cuemu_now.checked;
  if (!async_reads_are_disturbed(block)) return NULL;
  ProductQueue *queue = async_reads_products(block);
  ARRAY_EACH(accumulator, &queue->accumulators) {
    if (!is_live(block, accumulator->address) || !is_intact(queue, accumulator)) return NULL;
  }
  return queue->products.count ? queue : NULL;
}
