/* The emulator's memory in a recording: its buffers, their bytes, and who wrote them. */
#include "base/formats/report_format.h"
#include "base/util.h"
#include "emu/check/writers.h"
#include "emu/observe/record/record_parts.h"
#include "emu/report/finding.h"
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WRITER_SITE_SHIFT = 44, MOST_WRITER_SITES = 1 << 12 };
#define WRITER_TAINTED ((uint64_t)1 << 63)

typedef struct Known {
  RecordedBuffer buffer;
  uint64_t visit; /* the last one that found it live */
  struct Known *next;
} Known;

/* One pass over all memory. */
typedef struct {
  uint64_t number, first_tick;
  json_t *sites;
  uint32_t site_count, last_site;
  struct {
    uint32_t serial, site, block_size;
  } site_keys[MOST_WRITER_SITES];
} Visit;

static Known *all_known;
static void *known_tree;

json_t *record_site(const CuemuSite *site) {
  if (!site || !site->file) return json_object();
  return json_pack("{so so si si}", "file", json_text(site->file->name), "path",
                   json_text(site->file->path), "line", site->line, "column", site->column);
}

json_t *record_dim(CuemuDim dim) {
  return json_pack("[III]", (json_int_t)dim.x, (json_int_t)dim.y, (json_int_t)dim.z);
}

void record_value(const char *key, json_t *value) {
  char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
  if (!text) emu_fail("out of memory");
  record_json(key, text);
  free(text);
  json_decref(value);
}

static int compare_known(const void *left, const void *right) {
  const RecordedBuffer *a = left, *b = right;
  return a->address != b->address ? three_way(a->address, b->address) : three_way(a->size, b->size);
}

static const char *kind_of(const Region *region) {
  if (region->variable) return "variable";
  if (region->kind == MEMORY_MANAGED) return "managed";
  if (region->kind == MEMORY_HEAP) return "heap";
  return region_is_host_visible(region) ? "host" : "device";
}

static Known *know(const Region *region) {
  RecordedBuffer key = {.address = (uintptr_t)region->fast.base, .size = region->size};
  Known **found = tfind(&key, &known_tree, compare_known);
  if (found) return *found;
  Known *known = emu_alloc(sizeof *known);
  *known = (Known){record_new_buffer(kind_of(region), key.address, key.size), 0, all_known};
  if (region->variable) {
    record_value("name", json_text(region->variable->name));
    record_text("symbol", region->variable->symbol);
  }
  if (region->allocated_at) record_value("site", record_site(region->allocated_at));
  record_close();
  if (!tsearch(known, &known_tree, compare_known)) emu_fail("out of memory");
  return all_known = known;
}

static bool is_site_of(const Visit *visit, uint32_t at, const Writer *writer) {
  return visit->site_keys[at].serial == writer->serial && visit->site_keys[at].site == writer->site;
}

static bool add_site(Visit *visit, const Writer *writer) {
  const TaskRecord *launch = task_record(writer->serial);
  if (!launch || !launch->module || visit->site_count == MOST_WRITER_SITES) return false;
  Place place = place_in_launch(launch, 0, 0, writer->site, "write");
  const CuemuSite *store = &launch->module->sites[writer->site];
  json_t *site = record_site(place_site(&place));
  if (store->flags & SITE_FLOATING)
    json_object_set_new(site, "float", json_integer(store->alignment));
  json_object_set_new(site, "grid", record_dim(launch->grid_dim));
  json_object_set_new(site, "block", record_dim(launch->block_dim));
  json_array_append_new(visit->sites, site);
  visit->site_keys[visit->site_count].serial = writer->serial;
  visit->site_keys[visit->site_count].site = writer->site;
  visit->site_keys[visit->site_count++].block_size = dim_volume(launch->block_dim);
  return true;
}

static uint64_t encode(Visit *visit, const Writer *writer) {
  uint64_t taint = writer->tainted ? WRITER_TAINTED : 0;
  if (!writer->serial) return taint;
  uint32_t at = visit->last_site;
  if (at >= visit->site_count || !is_site_of(visit, at, writer))
    for (at = 0; at < visit->site_count && !is_site_of(visit, at, writer);) at++;
  if (at == visit->site_count && !add_site(visit, writer)) return taint;
  visit->last_site = at;
  uint64_t thread = writer->block * visit->site_keys[at].block_size + writer->thread;
  return taint | (uint64_t)(at + 1) << WRITER_SITE_SHIFT | thread % (1ULL << WRITER_SITE_SHIFT);
}

/* Neighbours have neighbouring writers, so the differences compress to nearly nothing. */
static void record_writers(Visit *visit, const Region *region, uint64_t id, uint64_t offset) {
  static Writer writers[RECORD_CHUNK];
  static uint64_t steps[RECORD_CHUNK];
  uint32_t size = smaller(RECORD_CHUNK, region->size - offset);
  unsigned unit = shadow_last_writers(region, offset, size, visit->first_tick, writers);
  if (!unit) return;
  uint32_t count = (size + unit - 1) / unit;
  for (uint64_t i = 0, previous = 0; i < count; previous += steps[i++])
    steps[i] = encode(visit, &writers[i]) - previous;
  record_open("writers");
  record_number("id", id);
  record_number("offset", offset);
  record_number("unit", unit);
  record_close_with(steps, count * sizeof *steps);
}

static void visit_region(Region *region, void *context) {
  Visit *visit = context;
  if (region->variable && strncmp(region->variable->name, "__cuemu", strlen("__cuemu")) == 0)
    return;
  Known *known = know(region);
  known->visit = visit->number;
  if (region->kind == MEMORY_HEAP) return; /* a GPU's heap cannot be read */
  record_contents(&known->buffer, 0, region->fast.base, region->size);
  for (uint64_t offset = 0; visit->first_tick && offset < region->size; offset += RECORD_CHUNK)
    record_writers(visit, region, known->buffer.id, offset);
}

void record_memory(uint64_t first_tick, json_t *sites) {
  static Visit visit;
  visit.number++;
  visit.first_tick = first_tick;
  visit.sites = sites;
  visit.site_count = 0;
  arena_each_live(visit_region, &visit);
  for (Known **link = &all_known, *known; (known = *link);) {
    if (known->visit == visit.number) {
      link = &known->next;
      continue;
    }
    *link = known->next;
    tdelete(known, &known_tree, compare_known);
    record_free_buffer(&known->buffer);
    free(known);
  }
}

static void receive(int descriptor, void *into, uint64_t size) {
  for (uint64_t done = 0; done < size;) {
    ssize_t count = read(descriptor, (char *)into + done, size - done);
    if (count == 0 || (count < 0 && errno != EINTR)) _exit(EXIT_CUEMU_FAILURE); /* it said why */
    if (count > 0) done += count;
  }
}

void record_take_patches(int descriptor) {
  static char bytes[2 * RECORD_CHUNK];
  for (;;) {
    struct {
      char *address;
      uint64_t size;
    } patch;
    receive(descriptor, &patch, sizeof patch);
    if (!patch.size) return;
    if (patch.size > sizeof bytes) abort();
    receive(descriptor, bytes, patch.size);
    const Region *region = arena_find_live(patch.address);
    if (region && region_holds(region, patch.address, patch.size))
      memcpy(patch.address, bytes, patch.size);
  }
}
