#include "runtime/plain_c/image.h"
#include "base/util.h"
#include <elfutils/libdwfl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SPACING = 1 << 16 /* see __shared__ */, MAX_VARIABLES = 1024, ROOM_FOR_DYNAMIC = 227 << 10 };

typedef struct {
  const void *after;
  uint32_t variable, number;
} KnownSite;

extern char __start_cuemu_shared[];
/* Keeps the program's other data away from the end of its last array. */
static char cuemu_last_shared_guard[1]
    __attribute__((used, section("cuemu_shared"), aligned(SPACING)));

static Dwfl *process;
static CuemuSite sites[CUEMU_MAX_SITES];
static CuemuVariable variables[MAX_VARIABLES];
static uint32_t shared_numbers[MAX_VARIABLES], in_slot[MAX_VARIABLES], dynamic_offset = 1024;
/* We do not see the structs of plain C, so any gap of 1 to 7 bytes may be padding. */
static CuemuModule module = {CUEMU_ABI_VERSION,      1, 1, 0, sites, variables, NULL, 90,
                             .padding_lengths = 0xfe};
static void *known_sites;

static void add_variable(const char *name, GElf_Sym symbol, size_t slot) {
  if (symbol.st_size > 48 << 10)
    emu_fail("'%s' is larger than the 48 KB that static shared memory can have", name);
  if (slot + 2 >= MAX_VARIABLES ||
      dynamic_offset + symbol.st_size > SHARED_WINDOW - ROOM_FOR_DYNAMIC)
    emu_fail("the program's kernels in C have too much static shared memory between them");
  /* gcc calls a static variable "tile.0", and clang "kernel.tile". */
  const char *dot = strchr(name, '.'),
             *start = dot && (dot[1] < '0' || dot[1] > '9') ? dot + 1 : name;
  shared_numbers[module.variable_count - 1] = in_slot[slot] = module.variable_count;
  variables[module.variable_count++] =
      (CuemuVariable){.name = emu_format("%.*s", (int)strcspn(start, "."), start),
                      .size = symbol.st_size,
                      .kind = VARIABLE_SHARED,
                      .offset = dynamic_offset};
  dynamic_offset += round_up(symbol.st_size, SHARED_GAP) + SHARED_GAP;
}

static void add_variables(void) {
  Dwfl_Module *binary = dwfl_addrmodule(process, (uintptr_t)image_module);
  int count = binary ? dwfl_module_getsymtab(binary) : 0;
  GElf_Sym symbol, guard = {0};
  GElf_Addr unused;
  for (int i = 0; i < count; i++) {
    const char *name = dwfl_module_getsym_info(binary, i, &symbol, &unused, NULL, NULL, NULL);
    if (name && strcmp(name, "cuemu_last_shared_guard") == 0) guard = symbol;
  }
  if (!guard.st_size) emu_fail("kernels in C need the executable's symbols; do not strip it");
  uint64_t start = guard.st_value - (cuemu_last_shared_guard - __start_cuemu_shared);
  for (int i = 0; i < count; i++) {
    const char *name = dwfl_module_getsym_info(binary, i, &symbol, &unused, NULL, NULL, NULL);
    if (name && symbol.st_shndx == guard.st_shndx && symbol.st_size &&
        symbol.st_value != guard.st_value)
      add_variable(name, symbol, (symbol.st_value - start) / SPACING);
  }
}

const CuemuModule *image_module(void) {
  static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                           .find_debuginfo = dwfl_build_id_find_debuginfo};
  if (process) return &module;
  process = dwfl_begin(&callbacks);
  if (!process || dwfl_linux_proc_report(process, getpid()) != 0 ||
      dwfl_report_end(process, NULL, NULL) != 0)
    emu_fail("cannot read this program's symbols: %s", dwfl_errmsg(-1));
  add_variables();
  shared_numbers[module.variable_count - 1] = module.variable_count;
  variables[module.variable_count++] = (CuemuVariable){.name = "", .kind = VARIABLE_DYNAMIC_SHARED};
  return &module;
}

void image_describe_kernel(CuemuKernel *kernel) {
  kernel->shared_variables = shared_numbers;
  kernel->dynamic_offset = dynamic_offset;
}

uint32_t image_shared_variable(const void *address, int64_t *offset) {
  /* An array has at most 48 KB of its 64 KB slot. An address in the slot's last eighth is therefore
   * nearer to the next array, and counts as a negative index of that one. */
  uintptr_t place = (uintptr_t)address - (uintptr_t)__start_cuemu_shared + SPACING / 8;
  *offset = (int64_t)(place % SPACING) - SPACING / 8;
  return place / SPACING < MAX_VARIABLES ? in_slot[place / SPACING] : 0;
}

static void find_line(CuemuSite *site, uintptr_t address) {
  Dwfl_Module *binary = dwfl_addrmodule(process, address);
  const char *function = binary ? dwfl_module_addrname(binary, address) : NULL;
  Dwfl_Line *row = binary ? dwfl_module_getsrc(binary, address) : NULL;
  int line = 0, column = 0;
  const char *name = row ? dwfl_lineinfo(row, NULL, &line, &column, NULL, NULL) : NULL;
  site->function = function ? function : "";
  site->line = line;
  site->column = column;
  if (!name) return;
  CuemuFile *file = emu_alloc(sizeof *file);
  const char *folder = dwfl_line_comp_dir(row);
  *file =
      (CuemuFile){name, *name == '/' || !folder ? name : emu_format("%s/%s", folder, name), NULL};
  site->file = file;
  for (uint32_t i = 1; i < module.site_count; i++)
    if (sites[i].file && strcmp(sites[i].file->path, file->path) == 0) site->file = sites[i].file;
  if (site->file != file) free(file);
}

static int compare_sites(const void *left, const void *right) {
  const KnownSite *a = left, *b = right;
  return a->after != b->after ? three_way((uintptr_t)a->after, (uintptr_t)b->after)
                              : three_way(a->variable, b->variable);
}

uint32_t image_site(const void *after, CuemuSite like) {
  KnownSite wanted = {after, like.variable, module.site_count},
            **found = tfind(&wanted, &known_sites, compare_sites);
  if (found) return (*found)->number;
  if (module.site_count == CUEMU_MAX_SITES)
    emu_fail("the kernels have more than %d memory accesses", CUEMU_MAX_SITES);
  KnownSite *known = emu_alloc(sizeof *known);
  *known = wanted;
  if (!tsearch(known, &known_sites, compare_sites)) emu_fail("out of memory");
  find_line(&like, (uintptr_t)after - 1);
  sites[module.site_count] = like;
  return module.site_count++;
}
