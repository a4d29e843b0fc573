#include "emu/check/causes/indices.h"
#include "emu/check/causes/program_text.h"
#include <string.h>

static uint64_t element_size(const WrongIndex *fault) {
  const CuemuVariable *variable = fault->object->variable;
  bool is_declared = variable && variable->element_size;
  return is_declared ? variable->element_size : larger(1, fault->size);
}

static long long index_of(const WrongIndex *fault) {
  return fault->offset / (long long)element_size(fault);
}

static unsigned long long length_of(const WrongIndex *fault) {
  return fault->object->size / element_size(fault);
}

static Phrase array_phrase(const WrongIndex *fault) {
  const char *name = object_name(fault->object);
  return name ? phrase_of("'%s'", name) : phrase_of("the array");
}

/* "the index 'i - 1'", as far as the source shows it. */
static Phrase index_phrase(const WrongIndex *fault) {
  Phrase text = subscript_phrase(fault->site, object_name(fault->object));
  return *text.text ? phrase_of("the index '%s'", text.text) : phrase_of("the index");
}

static Phrase thread_phrase(const WrongIndex *fault) {
  return phrase_of("%s of %s",
                   position_phrase("thread", fault->launch->block_dim, fault->thread).text,
                   position_phrase("block", fault->launch->grid_dim, fault->block).text);
}

/* The name of an integer parameter of the kernel that has this value; else NULL. */
static const char *parameter_with(const WrongIndex *fault, uint64_t wanted) {
  const CuemuKernel *kernel = fault->launch->kernel;
  for (uint32_t i = 0; i < kernel->parameter_count; i++) {
    const CuemuParameter *parameter = &kernel->parameters[i];
    uint64_t value = 0;
    if (parameter->is_pointer || (parameter->size != 4 && parameter->size != 8)) continue;
    memcpy(&value, fault->parameters + parameter->offset, parameter->size);
    if (value == wanted && parameter->name && *parameter->name) return parameter->name;
  }
  return NULL;
}

static bool explain_grid_index(Finding *finding, const WrongIndex *fault) {
  if (fault->object->kind != OBJECT_SHARED || !(fault->site->context.inputs & INPUT_GRID_WIDE) ||
      !fault->block || fault->offset < 0)
    return false;
  finding_explain(finding, CAUSE_GRID_INDEX,
                  "%s counts through the whole grid, and is %lld in %s, but each block has its own "
                  "%s of %llu elements",
                  index_phrase(fault).text, index_of(fault), thread_phrase(fault).text,
                  array_phrase(fault).text, length_of(fault));
  finding->help = "index shared memory with threadIdx alone; what a block needs from other blocks "
                  "has to come through global memory";
  return true;
}

/* The index would be within the array if it had not lost 2^32. */
static bool explain_overflow(Finding *finding, const WrongIndex *fault) {
  long long index = index_of(fault), whole = index + (1LL << 32);
  if (index >= 0 || index < INT32_MIN || (unsigned long long)whole >= length_of(fault) ||
      !(fault->site->context.inputs & (INPUT_NARROW_PRODUCT | INPUT_LOOP | INPUT_UNKNOWN)))
    return false;
  finding_explain(finding, CAUSE_INDEX_OVERFLOW,
                  "%s wrapped in 32 bits: it is %lld instead of %lld", index_phrase(fault).text,
                  index, whole);
  finding->help = "compute the index as a size_t, and convert before you multiply, as in "
                  "(size_t)row * width";
  return true;
}

static bool explain_negative(Finding *finding, const WrongIndex *fault) {
  long long index = index_of(fault), as_signed = (int32_t)index;
  bool has_wrapped = index > INT32_MAX && index <= UINT32_MAX &&
                     (unsigned long long)-as_signed <= length_of(fault) &&
                     length_of(fault) <= INT32_MAX;
  const CuemuVariable *variable = fault->object->variable;
  if ((index >= 0 && !has_wrapped) || (variable && variable->rank > 1) ||
      (unsigned long long)-as_signed > length_of(fault) ||
      fault->site->context.inputs & INPUT_MEMORY)
    return false;
  finding_explain(finding, CAUSE_NEGATIVE_INDEX, "%s is %lld in %s%s", index_phrase(fault).text,
                  as_signed, thread_phrase(fault).text,
                  has_wrapped ? phrase_of(", which an unsigned type turns into %lld", index).text
                              : "");
  finding->help = has_wrapped ? "treat the threads at the edge separately; test them before you "
                                "subtract, since an unsigned value is never below 0"
                              : "treat the threads at the edge separately, or leave room for them "
                                "at the start of the array";
  return true;
}

static bool explain_size_in_elements(Finding *finding, const WrongIndex *fault) {
  const Region *region = fault->object->region;
  uint64_t bytes = fault->object->size, element = element_size(fault);
  const char *count = parameter_with(fault, bytes);
  if (fault->object->kind != OBJECT_GLOBAL || region->variable || element == 1 || !count ||
      parameter_with(fault, length_of(fault)) || (uint64_t)index_of(fault) >= bytes)
    return false;
  finding_explain(finding, CAUSE_SIZE_IN_ELEMENTS,
                  "'%s' is %llu, and %s was allocated with %llu bytes, which hold only %llu of its "
                  "%llu-byte elements",
                  count, (unsigned long long)bytes, array_phrase(fault).text,
                  (unsigned long long)bytes, length_of(fault), (unsigned long long)element);
  finding->help =
      "sizes are in bytes; multiply the number of elements by sizeof their type, in the "
      "allocation and in the copies";
  return true;
}

/* As with `n * sizeof(float)` for doubles. A vector type is often laid over floats on purpose. */
static bool explain_wrong_sizeof(Finding *finding, const WrongIndex *fault) {
  unsigned long long meant = fault->object->size / sizeof(float);
  const char *count = parameter_with(fault, meant);
  if (fault->object->kind != OBJECT_GLOBAL || fault->object->region->variable || !count ||
      fault->size != sizeof(double) || fault->site->flags & SITE_WHOLE_COPY ||
      parameter_with(fault, length_of(fault)) || (uint64_t)index_of(fault) >= meant)
    return false;
  finding_explain(finding, CAUSE_WRONG_SIZEOF,
                  "'%s' is %llu, and %s was allocated with %llu times 4 bytes, but its elements "
                  "have 8 bytes each",
                  count, meant, array_phrase(fault).text, meant);
  finding_advise(finding,
                 "if it is meant to have '%s' elements, use sizeof their type in the allocation "
                 "and in the copies; else correct the index",
                 count);
  return true;
}

/* The first thread too many uses its own number as the index. */
static bool explain_missing_guard(Finding *finding, const WrongIndex *fault) {
  const Launch *launch = fault->launch;
  uint64_t block_size = dim_volume(launch->block_dim),
           threads = dim_volume(launch->grid_dim) * block_size;
  uint64_t number = fault->block * block_size + fault->thread, length = length_of(fault);
  if (fault->object->kind != OBJECT_GLOBAL || number != length ||
      (uint64_t)index_of(fault) != length || !(fault->site->context.inputs & INPUT_THREAD) ||
      threads - length >= block_size)
    return false;
  const char *count = parameter_with(fault, length);
  finding_explain(
      finding, CAUSE_MISSING_GUARD,
      "the launch has %llu threads for the %llu elements of %s, and nothing stops thread "
      "%llu",
      (unsigned long long)threads, (unsigned long long)length, array_phrase(fault).text,
      (unsigned long long)number);
  finding_advise(finding, "do the work only if the index is less than %s%s%s",
                 count ? "'" : "the length", count ? count : "", count ? "'" : "");
  return true;
}

/* The same in two dimensions, where the grid is rounded up to cover a matrix of `width` columns. */
static bool explain_guard_of_matrix(Finding *finding, const WrongIndex *fault, uint64_t width) {
  CuemuDim shape = fault->launch->block_dim, grid = fault->launch->grid_dim,
           thread = dim_unrank(shape, fault->thread), block = dim_unrank(grid, fault->block);
  unsigned long long x = (uint64_t)block.x * shape.x + thread.x,
                     y = (uint64_t)block.y * shape.y + thread.y, height = length_of(fault) / width,
                     index = index_of(fault);
  const char *columns = parameter_with(fault, width), *rows = parameter_with(fault, height);
  if (!columns || !rows || width * height != length_of(fault) ||
      (height + shape.y - 1) / shape.y != grid.y || (x < width && y < height) ||
      (index != y * width + x && index != x * height + y))
    return false;
  finding_explain(finding, CAUSE_MISSING_GUARD,
                  "the launch has %llu x %llu threads for the %llu x %llu elements of %s, and "
                  "nothing stops the thread at x = %llu, y = %llu",
                  (unsigned long long)grid.x * shape.x, (unsigned long long)grid.y * shape.y,
                  (unsigned long long)width, height, array_phrase(fault).text, x, y);
  finding_advise(finding,
                 "do the work only if the thread's x in the grid is less than %llu and its y is "
                 "less than %llu",
                 (unsigned long long)width, height);
  return true;
}

static bool explain_missing_guards(Finding *finding, const WrongIndex *fault) {
  CuemuDim shape = fault->launch->block_dim;
  uint64_t widest = (uint64_t)fault->launch->grid_dim.x * shape.x;
  if (fault->object->kind != OBJECT_GLOBAL || shape.y == 1 ||
      fault->site->context.inputs & (INPUT_LOOP | INPUT_MEMORY))
    return false;
  for (uint64_t width = widest; width > widest - shape.x; width--)
    if (explain_guard_of_matrix(finding, fault, width)) return true;
  return false;
}

static bool is_flat(const WrongIndex *fault) {
  const CuemuVariable *variable = fault->object->variable;
  return !variable || variable->rank <= 1;
}

static bool explain_large_block(Finding *finding, const WrongIndex *fault) {
  unsigned inputs = fault->site->context.inputs;
  if (fault->object->kind != OBJECT_SHARED || !(inputs & INPUT_THREAD) ||
      inputs & (INPUT_LOOP | INPUT_MEMORY) || index_of(fault) != fault->thread ||
      fault->thread != length_of(fault))
    return false;
  finding_explain(
      finding, CAUSE_BLOCK_TOO_LARGE,
      "each thread uses its own element of %s, which has %llu, but the block has %llu threads",
      array_phrase(fault).text, length_of(fault),
      (unsigned long long)dim_volume(fault->launch->block_dim));
  finding->help = "take the array's length and the block's size from one constant";
  return true;
}

static bool explain_thread_index(Finding *finding, const WrongIndex *fault) {
  unsigned inputs = fault->site->context.inputs;
  if (fault->object->kind != OBJECT_LOCAL || !(inputs & INPUT_THREAD) || inputs & INPUT_MEMORY ||
      fault->offset < 0 || !is_flat(fault))
    return false;
  finding_explain(
      finding, CAUSE_THREAD_INDEX,
      "%s depends on threadIdx, and is %lld in %s, but each thread has its own %s of %llu elements",
      index_phrase(fault).text, index_of(fault), thread_phrase(fault).text,
      array_phrase(fault).text, length_of(fault));
  finding->help = "number a thread's own elements from 0; if the threads are meant to share the "
                  "array, declare it __shared__";
  return true;
}

static uint32_t loop_around(const CuemuModule *module, uint32_t construct) {
  while (construct && !(context_at(module, construct)->traits & CONSTRUCT_LOOP))
    construct = context_at(module, construct)->construct;
  return construct;
}

static bool explain_loop_overrun(Finding *finding, const WrongIndex *fault) {
  const CuemuModule *module = fault->launch->module;
  const CuemuContext *context = &fault->site->context;
  uint32_t loop = loop_around(module, context->construct);
  if (!loop || !(context->inputs & INPUT_LOOP) ||
      context->inputs & (INPUT_MEMORY | INPUT_UNKNOWN) || fault->offset < 0 || !is_flat(fault))
    return false;
  uint32_t outer = loop_around(module, context_at(module, loop)->construct);
  finding_explain(finding, CAUSE_LOOP_OVERRUN,
                  "%s reaches %lld in %s, but %s has only %llu elements", index_phrase(fault).text,
                  index_of(fault),
                  statement_phrase(&module->sites[loop], place_site(finding->places)).text,
                  array_phrase(fault).text, length_of(fault));
  finding_advise(finding,
                 "compare the bound of that loop%s with the array's length, and correct "
                 "the one that is wrong",
                 outer ? ", and of those around it," : "");
  return true;
}

void explain_index(Finding *finding, const WrongIndex *fault) {
  static bool (*const explainers[])(Finding *, const WrongIndex *) = {
      explain_grid_index,   explain_overflow,      explain_negative,       explain_size_in_elements,
      explain_wrong_sizeof, explain_missing_guard, explain_missing_guards, explain_dynamic_size,
      explain_large_block,  explain_thread_index,  explain_loop_overrun};
  for (size_t i = 0; i < COUNT_OF(explainers); i++)
    if (explainers[i](finding, fault)) return;
}
