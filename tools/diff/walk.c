#include "tools/diff/walk.h"
#include "base/util.h"
#include "tools/recording/fields.h"
#include <math.h>

enum { WORD = sizeof(uint64_t), TYPICAL_SAMPLES = 256, LOWEST_ADDRESS = 1 << 16 };

/* One side's chunk, unpacked. */
typedef struct {
  guint8 now[RECORD_CHUNK + WORD], before[RECORD_CHUNK + WORD];
  uint64_t writers[RECORD_CHUNK];
  unsigned writer_unit;
} Image;

typedef struct {
  const Sides *sides;
  const Buffer *buffer;
  WalkOver over;
  uint64_t start, size; /* of the chunk */
  Image ours, theirs;
  const Type *typical_of; /* NULL until `typical` is known for this chunk */
  double typical;
} Walk;

static const Type raw_address = {.kind = TYPE_POINTER, .name = "pointer", .size = WORD};
static const Type lone_byte = {.kind = TYPE_UNKNOWN, .name = "unknown", .size = 1};

static Piece piece_before(const Chunk *chunk) {
  return chunk->is_changed ? chunk->before : chunk->now;
}

static void load_history(Image *image, const Chunk *chunk) {
  spool_get(piece_before(chunk), image->before, RECORD_CHUNK);
  if (!(image->writer_unit = chunk->writer_unit)) return;
  size_t count = RECORD_CHUNK / image->writer_unit;
  spool_get(chunk->writers, image->writers, count * sizeof(uint64_t));
  for (size_t i = 1; i < count; i++) image->writers[i] += image->writers[i - 1];
}

static uint64_t bits_at(const guint8 *bytes, uint64_t size) {
  uint64_t bits = 0;
  memcpy(&bits, bytes, size);
  return bits;
}

static uint64_t writer_at(const Image *image, uint64_t at) {
  return image->writer_unit ? image->writers[at / image->writer_unit] : 0;
}

static bool is_written(const Image *image, uint64_t at, uint64_t size) {
  return writer_at(image, at) || memcmp(image->now + at, image->before + at, size) != 0;
}

/* The geometric mean, which a few huge sentinels do not move far. */
static double typical_magnitude(Walk *walk, const Type *type) {
  if (walk->typical_of == type) return walk->typical;
  double sum = 0;
  unsigned count = 0;
  uint64_t step = (walk->size / type->size / TYPICAL_SAMPLES | 1) * type->size;
  for (uint64_t at = 0; at + type->size <= walk->size; at += step) {
    double magnitude = fabs(value_of(type, bits_at(walk->ours.now + at, type->size)));
    if (!isnormal(magnitude) || magnitude > 1e30 ||
        scalar_in(walk->buffer, walk->start + at, NULL).type != type)
      continue;
    sum += log2(magnitude);
    count++;
  }
  walk->typical_of = type;
  return walk->typical = count ? exp2(sum / count) : 0;
}

static bool is_in_heap(const Recording *recording, uint64_t address) {
  const Buffer *buffer = buffer_at(recording, address);
  return buffer && field_is(buffer->record, "kind", "heap");
}

/* The other side's address of the same place; 0 if there is none. */
static uint64_t translate(const Recording *from, uint64_t address) {
  const Buffer *buffer = buffer_at(from, address);
  return buffer && buffer->partner ? buffer->partner->address + (address - buffer->address) : 0;
}

/* These three return false if the two are the same after all. */
static bool judge_pointer(const Sides *sides, Difference *difference) {
  uint64_t ours = difference->ours, theirs = difference->theirs;
  uint64_t there = translate(sides->ours, ours), here = translate(sides->theirs, theirs);
  if (here) difference->translated = here;
  if (ours && theirs && (is_in_heap(sides->ours, ours) || is_in_heap(sides->theirs, theirs)))
    difference->how = HEAP_POINTER;
  else if (there ? there == theirs : here && here == ours)
    return false;
  else if (!there && !here && ours >= LOWEST_ADDRESS && theirs)
    difference->how = OTHER_POINTER;
  return true;
}

static bool judge_float(Walk *walk, Difference *difference) {
  const Type *type = difference->scalar.type;
  const Tolerance *tolerance = &walk->sides->tolerance;
  difference->distance = distance_between(type, difference->ours, difference->theirs);
  if (!difference->distance.ulp) /* two zeros, or two NaNs */
    return tolerance->is_exact && !isnan(value_of(type, difference->ours));
  if (is_tolerable(tolerance, type, difference->distance))
    difference->how = ROUNDED;
  else if (!tolerance->is_given &&
           difference->distance.absolute <= default_rtol(type) * typical_magnitude(walk, type))
    difference->how = SMALL;
  return true;
}

static bool judge(Walk *walk, Difference *difference) {
  const Type *type = difference->scalar.type;
  uint64_t at = difference->scalar.offset - walk->start;
  difference->translated = difference->theirs = bits_at(walk->theirs.now + at, type->size);
  difference->ours = bits_at(walk->ours.now + at, type->size);
  if (type->kind == TYPE_HANDLE) difference->how = OTHER_POINTER;
  if (type->kind == TYPE_POINTER) return judge_pointer(walk->sides, difference);
  return !is_floating(type) || judge_float(walk, difference);
}

static bool may_hide_address(const Type *type) {
  bool is_integer = type->kind == TYPE_SIGNED || type->kind == TYPE_UNSIGNED;
  return type->kind == TYPE_UNKNOWN || (is_integer && (type->size == 1 || type->size == WORD));
}

/* The type of the kernel's store is better evidence than a void or char pointer, or a union's first
 * member. Returns NULL unless it stored a float or a double. */
static const Type *stored_type(const Walk *walk, uint64_t at) {
  static const Type narrow = {.kind = TYPE_FLOAT, .name = "float", .size = sizeof(float)},
                    wide = {.kind = TYPE_FLOAT, .name = "double", .size = sizeof(double)};
  uint64_t size = number_field(writer_site(walk->sides->ours, writer_at(&walk->ours, at)), "float");
  return size == narrow.size ? &narrow : size == wide.size ? &wide : NULL;
}

static Scalar scalar_around(const Walk *walk, uint64_t at) {
  Scalar scalar = scalar_in(walk->buffer, walk->start + at, NULL);
  if (!scalar.type) return scalar;
  uint64_t word = at / WORD * WORD, bits = bits_at(walk->ours.now + word, WORD);
  if (may_hide_address(scalar.type) && word + WORD <= walk->size && bits >> 32 &&
      buffer_at(walk->sides->ours, bits))
    return (Scalar){&raw_address, walk->start + word, scalar.element};
  const Type *stored = is_floating(scalar.type) ? NULL : stored_type(walk, at);
  if (stored) {
    uint64_t offset = walk->start + at / stored->size * stored->size;
    scalar = (Scalar){stored, offset, scalar_in(walk->buffer, offset, NULL).element};
  }
  if (scalar.offset < walk->start || scalar.offset - walk->start + scalar.type->size > walk->size)
    return (Scalar){&lone_byte, walk->start + at, scalar.element};
  return scalar;
}

static bool is_of_interest(const Walk *walk, uint64_t byte, const Scalar *scalar) {
  uint64_t at = scalar->offset - walk->start, size = scalar->type->size;
  if (walk->over == WALK_INPUTS_AND_ZEROS) return true;
  if (walk->over == WALK_INPUTS) return bits_at(walk->ours.now + at, size) != 0;
  if ((writer_at(&walk->ours, byte) | writer_at(&walk->theirs, byte)) & WRITER_TAINTED)
    return false;
  return is_written(&walk->ours, at, size) || is_written(&walk->theirs, at, size);
}

static uint64_t next_unequal(const Walk *walk, uint64_t at) {
  const guint8 *ours = walk->ours.now, *theirs = walk->theirs.now;
  while (at + WORD <= walk->size && memcmp(ours + at, theirs + at, WORD) == 0) at += WORD;
  while (at < walk->size && ours[at] == theirs[at]) at++;
  return at;
}

static bool walk_chunk(Walk *walk, uint64_t index, DifferenceVisitor *visit, void *context) {
  const Buffer *buffer = walk->buffer;
  const Chunk *ours = buffer_chunk(buffer, index), *theirs = buffer_chunk(buffer->partner, index);
  uint64_t end = smaller(buffer->size, buffer->partner->size);
  walk->start = index * RECORD_CHUNK;
  if (walk->start >= end) return false;
  walk->size = smaller(RECORD_CHUNK, end - walk->start);
  walk->typical_of = NULL;
  bool inputs = walk->over != WALK_CHANGES;
  spool_get(inputs ? piece_before(ours) : ours->now, walk->ours.now, RECORD_CHUNK);
  spool_get(inputs ? piece_before(theirs) : theirs->now, walk->theirs.now, RECORD_CHUNK);
  if (memcmp(walk->ours.now, walk->theirs.now, walk->size) == 0) return true;
  load_history(&walk->ours, ours);
  load_history(&walk->theirs, theirs);
  for (uint64_t at = 0; (at = next_unequal(walk, at)) < walk->size; at++) {
    Difference difference = {.scalar = scalar_around(walk, at), .how = UNEQUAL};
    if (!difference.scalar.type) continue;
    uint64_t first = difference.scalar.offset - walk->start, size = difference.scalar.type->size;
    difference.writer = writer_at(&walk->ours, at);
    difference.we_changed_it = is_written(&walk->ours, first, size);
    if (is_of_interest(walk, at, &difference.scalar) && judge(walk, &difference) &&
        !visit(&difference, context))
      return false;
    at = larger(at, first + size - 1);
  }
  return true;
}

static int compare_indices(const void *a, const void *b) {
  return three_way(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void add_index(void *index, void *chunk, void *indices) {
  (void)chunk;
  g_array_append_vals(indices, &(uint64_t){GPOINTER_TO_SIZE(index)}, 1);
}

void walk_differences(const Sides *sides, const Buffer *buffer, WalkOver over,
                      DifferenceVisitor *visit, void *context) {
  static Walk walk;
  walk.sides = sides;
  walk.buffer = buffer;
  walk.over = over;
  g_autoptr(GArray) indices = g_array_new(false, false, sizeof(uint64_t));
  if (over != WALK_CHANGES) {
    g_hash_table_foreach(buffer->chunks, add_index, indices);
  } else {
    g_array_append_vals(indices, buffer->touched->data, buffer->touched->len);
    g_array_append_vals(indices, buffer->partner->touched->data, buffer->partner->touched->len);
  }
  g_array_sort(indices, compare_indices);
  const uint64_t *index = (const uint64_t *)indices->data;
  for (guint i = 0; i < indices->len; i++)
    if ((!i || index[i] != index[i - 1]) && !walk_chunk(&walk, index[i], visit, context)) return;
}

bool is_changed_from(const Buffer *buffer, uint64_t offset) {
  static guint8 now[RECORD_CHUNK], before[RECORD_CHUNK];
  for (guint i = 0; offset < buffer->size && i < buffer->touched->len; i++) {
    uint64_t index = g_array_index(buffer->touched, uint64_t, i), start = index * RECORD_CHUNK;
    const Chunk *chunk = buffer_chunk(buffer, index);
    if (!chunk->is_changed || start + RECORD_CHUNK <= offset) continue;
    if (start >= offset) return true;
    spool_get(chunk->now, now, sizeof now);
    spool_get(chunk->before, before, sizeof before);
    if (memcmp(now + offset - start, before + offset - start, RECORD_CHUNK - (offset - start)) != 0)
      return true;
  }
  return false;
}
