/* program.h: the device code of one compilation, and what its passes learn about it.
 *
 * Lowering leaves one module for this processor in which
 * - other threads are reached only through the functions of cuemu/primitives.h,
 * - each use of a shared or device variable is a call of VARIABLE_PLACEHOLDER with its number,
 * - a pointer to a function points to a descriptor with an entry for each engine, and
 * - each access, call and backward jump carries its site as SITE_METADATA.
 * Every engine starts from a copy of that module. Globals are known by name, which copies keep. */
#ifndef CUEMU_PROGRAM_H
#define CUEMU_PROGRAM_H
#include "compiler/ir/backend.h"
#include "compiler/ir/functions.h"
#include "compiler/ir/sites.h"

#define VARIABLE_PLACEHOLDER "cuemu.variable"
#define ASSIGNMENT_MARK "llvm.dbg.cuemu.assigned" /* see annotate/assignments.c */
#define UNIT_SYMBOL "cuemu.unit"
/* Takes an index, the length of its axis, and the number of that axis. It stands before an access.
 */
#define INDEX_NOTE "__cuemu_note_index"
#define MANAGED_SECTION ".cuemu.managed"
#define SHARED_SECTION ".cuemu.shared"
#define CONSTANT_SECTION ".cuemu.constant"

/* Metadata on instructions. */
#define SITE_METADATA "cuemu.site"
#define UNCHECKED_METADATA "cuemu.unchecked" /* added by the compiler; not checked */
#define ASYNC_COPY_METADATA "cuemu.async"    /* a part of cp.async or of a bulk copy */
#define MBARRIER_METADATA "cuemu.mbarrier"   /* see SITE_MBARRIER */
#define INITS_BARRIER_METADATA "cuemu.inits" /* see SITE_INITS_BARRIER */
#define WIDENED_METADATA "cuemu.widened"     /* see SITE_WIDENED */
#define WHOLE_COPY_METADATA "cuemu.whole"    /* a piece of a load or a store of a whole struct */
/* On an uninitialised array or struct in the user's code, and on the zero that an uninitialised
 * scalar starts as. */
#define UNSET_METADATA "cuemu.unset"
#define NON_COHERENT_METADATA "cuemu.non_coherent" /* on a read through the read-only cache */

/* String attributes on functions. */
#define KERNEL_TAG "cuemu-kernel"
#define KERNEL_NAME_TAG "cuemu-name"            /* for reports, where the symbol does not give it */
#define MAX_THREADS_TAG "cuemu-max-threads"     /* a launch bound from NVVM IR */
#define MAX_REGISTERS_TAG "cuemu-max-registers" /* the -maxrregcount of its file, under -rdc */
#define RECURSIVE_TAG "cuemu-recursive"   /* on at least one function of every cycle of calls */
#define PLACEMENT_TAG "cuemu-placement"   /* it reads %smid or %warpid */
#define POINTED_TO_TAG "cuemu-pointed-to" /* its value is the number of its descriptor */

typedef enum { ENGINE_CHECKED, ENGINE_PLAIN, ENGINE_COUNT } Engine;

/* A program that is built for one run needs only the engines of that run. WANTS_GROUPED is
 * WANTS_CHECKED for a run that uses vectors wherever it can. */
typedef enum { WANTS_ALL, WANTS_CHECKED, WANTS_GROUPED, WANTS_UNCHECKED } WantedEngines;

typedef struct {
  WantedEngines engines;
  bool debug;     /* -G: keep every function and variable for the debugger */
  bool line_info; /* keep debug information in the object */
  bool locals;    /* tell the machine of each assignment, for --trace */
  bool verbose;
  unsigned architecture;  /* 80 for code that saw a __CUDA_ARCH__ of 800 */
  unsigned max_registers; /* from -maxrregcount, or 0 */
  bool wants_resource_usage;
  GPtrArray *nvcc_arguments; /* that compile the same code; NULL if there are none */
} DeviceOptions;

typedef struct {
  CuemuVariable abi; /* without `image` and `address` */
  uint32_t alignment;
  bool has_image;
} Variable;

typedef struct {
  CuemuKernel abi;        /* without its entries and arrays */
  GArray *parameters;     /* of CuemuParameter */
  GArray *by_address;     /* of bool: whether that parameter is passed as a pointer to its bytes */
  GArray *shared;         /* of variable numbers, by rising offset */
  unsigned max_registers; /* from __maxnreg__, or 0 */
  bool prefers_vectors;   /* with checks, its fibers will seldom run */
} Kernel;

typedef struct {
  DeviceOptions options;
  Module module;
  GPtrArray *kernels;   /* of Kernel; `abi.symbol` names the function */
  GPtrArray *variables; /* of Variable, from 1 */
  SiteTable sites;
  GArray *works;            /* of CuemuWork */
  uint64_t padding_lengths; /* as in CuemuModule */
  bool constants_escape;    /* see instrument/hazards.h */
} Program;

uint32_t program_add_variable(Program *program, Variable variable);
static inline Variable *program_variable(const Program *program, uint32_t number) {
  return program->variables->pdata[number];
}
/* NULL unless the function is a kernel. */
Kernel *program_kernel(const Program *program, Value function);
/* The number of the variable that `value` stands for, if it is a placeholder call or a literal;
 * else 0. */
uint32_t variable_number(Value value);
/* A variable with the size and the shape of `type`. */
Variable variable_of_type(const char *name, VariableKind kind, Type type);
/* The value of CuemuVariable.scalar for this type. LLVM's integer types have no sign, so all count
 * as signed. */
uint32_t scalar_of(Type type);

/* The names of globals. A variable's image holds its initial bytes, and its slot holds the address
 * that it gets at run time. */
char *image_name(uint32_t variable);
char *slot_name(uint32_t variable);
char *entry_name(Engine engine, const Kernel *kernel);
char *fast_name(const Kernel *kernel);
char *grouped_name(const Kernel *kernel);
char *pointed_to_name(Engine engine, const char *descriptor);

/* The number of the instruction's site, or 0 if it has none. */
static inline uint32_t site_of(Value instruction) {
  return metadata_of(instruction, SITE_METADATA);
}
/* Whether this calls a primitive that only informs the checks, so that an engine without checks can
 * drop it. */
static inline bool is_note(Value instruction) { return calls_prefix(instruction, "__cuemu_note_"); }

void drop_assignment_marks(Module module);
/* A copy of the lowered module for one engine. Its global variables refer to the original's. */
Module program_copy_module(const Program *program);
/* Gives `entry` a body that calls the kernel with the parameters that its first argument points to.
 * Returns the kernel's function. */
Value build_kernel_call(Value entry, const Kernel *kernel);

/* descriptors.c: adds the CuemuUnit, and all that it points to. */
void emit_descriptors(const Program *program, Module module);

#endif
