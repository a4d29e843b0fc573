#include "runtime/plain_c/image.h"
#include "emu/util.h"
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

extern char __start_cuemu_shared[] __attribute__((weak)),
    __stop_cuemu_shared[] __attribute__((weak));

static Dwfl *process;
static CuemuSite sites[CUEMU_MAX_SITES];
static CuemuVariable variables[MAX_VARIABLES];
static uint32_t shared_numbers[MAX_VARIABLES], dynamic_offset = 1024;
static CuemuModule module = {CUEMU_ABI_VERSION, 1, 1, 0, sites, variables, NULL};
static void *known_sites;

static void add_variable(const char *address) {
  Dwfl_Module *file = dwfl_addrmodule(process, (uintptr_t)address);
  GElf_Off offset;
  GElf_Sym symbol;
  const char *name =
      file ? dwfl_module_addrinfo(file, (uintptr_t)address, &offset, &symbol, NULL, NULL, NULL)
           : NULL;
  if (!name || offset || !symbol.st_size)
    emu_fail("kernels in C need the executable's symbols; do not strip it");
  if (symbol.st_size > 48 << 10)
    emu_fail("'%s' is larger than the 48 KB that static shared memory can have", name);
  if (module.variable_count + 1 == MAX_VARIABLES ||
      dynamic_offset + symbol.st_size > SHARED_WINDOW - ROOM_FOR_DYNAMIC)
    emu_fail("the program's kernels in C have too much static shared memory between them");
  /* gcc calls a static variable "tile.0", and clang "kernel.tile". */
  const char *dot = strchr(name, '.'),
             *start = dot && (dot[1] < '0' || dot[1] > '9') ? dot + 1 : name;
  shared_numbers[module.variable_count - 1] = module.variable_count;
  variables[module.variable_count++] =
      (CuemuVariable){.name = emu_format("%.*s", (int)strcspn(start, "."), start),
                      .size = symbol.st_size,
                      .kind = VARIABLE_SHARED,
                      .offset = dynamic_offset};
  dynamic_offset += round_up(symbol.st_size, SHARED_GAP) + SHARED_GAP;
}

const CuemuModule *image_module(void) {
  static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                           .find_debuginfo = dwfl_build_id_find_debuginfo};
  if (process) return &module;
  process = dwfl_begin(&callbacks);
  if (!process || dwfl_linux_proc_report(process, getpid()) != 0 ||
      dwfl_report_end(process, NULL, NULL) != 0)
    emu_fail("cannot read this program's symbols: %s", dwfl_errmsg(-1));
  for (const char *address = __start_cuemu_shared; address < __stop_cuemu_shared;
       address += SPACING)
    add_variable(address);
  return &module;
}

void image_describe_kernel(CuemuKernel *kernel) {
  kernel->shared_variables = shared_numbers;
  kernel->dynamic_offset = dynamic_offset;
}

uint32_t image_shared_variable(const void *address, int64_t *offset) {
  /* An array is at most 48 KB, so the last quarter of its space is nearer to the next. */
  uintptr_t place = (uintptr_t)address - (uintptr_t)__start_cuemu_shared + SPACING / 8;
  if (place / SPACING + 1 >= module.variable_count) return 0;
  *offset = (int64_t)(place % SPACING) - SPACING / 8;
  if (*offset < 0 && place < SPACING) return 0; /* the program's other data lie there */
  return (const char *)address < __stop_cuemu_shared ? place / SPACING + 1 : 0;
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
  *file = (CuemuFile){name, *name == '/' || !folder ? name : emu_format("%s/%s", folder, name)};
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
