/* abi.h: what compiled code and the machine agree on.
 *
 * The compiler emits the descriptors as constants, and reaches CuemuNow only through the functions
 * of emu/inline/, which it links into device code. Raise CUEMU_ABI_VERSION in each release that
 * changes anything here. */
#ifndef CUEMU_ABI_H
#define CUEMU_ABI_H
#include "abi/site_context.h"
#include "abi/work.h"
#include "cuemu/primitives.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CUEMU_ABI_VERSION = 5 };

typedef struct {
  uint32_t x, y, z;
} CuemuDim;

static inline uint64_t dim_volume(CuemuDim dim) { return (uint64_t)dim.x * dim.y * dim.z; }
static inline CuemuDim dim_unrank(CuemuDim dim, uint64_t rank) {
  return (CuemuDim){rank % dim.x, rank / dim.x % dim.y, rank / dim.x / dim.y};
}

/* ---- Descriptors ---- */

typedef enum {
  ACCESS_NONE,
  ACCESS_READ,
  ACCESS_WRITE,
  ACCESS_ATOMIC_READ,
  ACCESS_ATOMIC_WRITE
} AccessKind;

enum {
  SITE_LIBRARY = 1,       /* not a line of the user's own code */
  SITE_VOLATILE = 2,      /* a volatile access */
  SITE_WHOLE_COPY = 4,    /* moves a whole object, padding and all */
  SITE_RESULT_UNUSED = 8, /* an atomic or an API call whose result is ignored */
  SITE_FLOATING = 16,     /* moves a floating-point value */
  /* A volatile read whose value decides a branch, or the backward jump of a loop whose end such a
   * read or an atomic decides. */
  SITE_POLL = 32,
  SITE_EXIT_READS_MEMORY = 64, /* the backward jump of a loop whose end a plain read decides */
  SITE_NEAR_FENCE = 128,       /* an access to a volatile flag, in a function that has a fence */
  /* A library's read that may go beyond what was written, and whose result it then ignores. */
  SITE_READS_AHEAD = 256,
  /* A load whose value is only stored again, so that each of its bytes can keep its own taint. */
  SITE_ONLY_MOVES = 1 << 13,
  SITE_ASYNC_COPY = 1 << 15,   /* a part of cp.async or of a bulk copy */
  SITE_ASYNC_SOURCE = 1 << 16, /* the read of such a copy */
  SITE_MAY_LOCK = 1 << 18,     /* an atomic that tests and sets, as one that takes a lock does */
  /* An atomic on the word around a byte or a short, which is all that it is meant to touch. */
  SITE_WIDENED = 1 << 19,
  SITE_ALLOWS_LOCAL = 1 << 20, /* an atomic of a library that supports local variables */
  SITE_MBARRIER = 1 << 21,     /* changes or tests an mbarrier; only a test learns anything */
  /* An atomic in a loop that does nothing else, and carries nothing from one try to the next. */
  SITE_ONLY_WAITS = 1 << 27,
  SITE_INITS_BARRIER = 1 << 28, /* the store of mbarrier.init */
  /* A vote or a reduction over __activemask(), whose result only a fixed lane uses. */
  SITE_FOR_WHOLE_WARP = 1 << 29,
  SITE_PYTHON = 1 << 30, /* a line of Python */
  SITE_NOTED_COPY =
      1 << 23, /* the write of a copy that __cuemu_note_copy then makes asynchronous */
};

typedef struct {
  const char *name; /* as the compiler was given it */
  const char *path; /* absolute */
  const char *text; /* embedded, since a module's source may never have been a file; or NULL */
} CuemuFile;

/* What nvcc could prove about a load or a store, which decides whether it would merge it with
 * another or drop it. compiler/model/ fills it in for emu/observe/banks/combiner.h. */
typedef struct {
  /* Accesses whose addresses differ only by constants have the same family. An access of family 0
   * is never merged or dropped. */
  uint32_t family;
  /* The variable that it accesses, or 0 if that is unknown. Different variables never overlap. */
  uint32_t object;
  /* Accesses with the same region always run together. This one has always run before any access
   * whose region lies between `region` and `last_region`. */
  uint32_t region, last_region;
  /* A site. A backward jump at this site or a later one may change the address, so nvcc could not
   * keep the value in a register across that jump. */
  uint32_t varies_in;
  uint16_t alignment;    /* of the part of its address that is not constant */
  uint16_t unused_words; /* for a load of a struct: a bit for each word that is never used */
} CuemuCombining;

/* One instruction. A module numbers its sites from 1, in the order of the code. */
typedef struct {
  const CuemuFile *file;
  const char *function;
  uint32_t line, column;
  uint32_t caller;   /* the site that this one was inlined into, or 0 */
  uint32_t variable; /* what it accesses, if the compiler knows, or 0 */
  uint8_t access;    /* AccessKind */
  uint8_t scope;     /* of an atomic */
  uint8_t alignment; /* that the address needs */
  uint8_t update;    /* the AtomicKind of an atomic */
  uint32_t flags;
  uint32_t number; /* host sites only: assigned by the machine on first use */
  CuemuCombining combining;
  CuemuContext context;
} CuemuSite;

typedef enum {
  VARIABLE_POINTER, /* only a name for whatever a kernel parameter points to */
  VARIABLE_LOCAL,
  VARIABLE_SHARED,
  VARIABLE_DYNAMIC_SHARED,
  VARIABLE_DEVICE,
  VARIABLE_CONSTANT,
  VARIABLE_MANAGED,
  VARIABLE_LITERAL /* strings, vtables and the like, which stay in the executable's image */
} VariableKind;

enum { CUEMU_MAX_RANK = 4 };

/* A module numbers its variables from 1. */
typedef struct {
  const char *name;   /* as the user wrote it */
  const char *symbol; /* as the host side registers it */
  const void *image;  /* the initial bytes; NULL if they are all zero */
  void **address;     /* device variables: where code looks up the storage */
  uint64_t size;
  uint32_t kind;
  uint32_t offset; /* in the shared segment; for a local, the site of its declaration or 0 */
  uint32_t element_size;
  uint32_t rank, extents[CUEMU_MAX_RANK];
  uint32_t points_to_images; /* the image holds addresses within other variables' images */
  uint32_t scalar; /* its elements: 'i', 'u', 'f' or 'b' (bfloat) << 8 | bytes; 0 if unknown */
} CuemuVariable;

/* The name of a local variable that the program has not named. */
#define CUEMU_TEMPORARY_NAME "(temporary)"

typedef struct {
  const char *name;
  uint32_t offset, size;
  uint32_t is_pointer;
} CuemuParameter;

/* A pointer to a device function points to a literal whose symbol starts with this. */
#define CUEMU_FUNCTION_SYMBOL "cuemu.function."

typedef void CuemuEntry(const void *parameters);

typedef struct {
  const char *symbol, *name;
  CuemuEntry *checked;                   /* runs one thread, with checks */
  CuemuEntry *plain;                     /* runs one thread, without */
  const struct CuemuFastKernel *fast;    /* runs whole blocks; NULL if there is none */
  const struct CuemuFastKernel *grouped; /* the same with the checks of abi/groups.h */
  const CuemuParameter *parameters;
  const uint32_t *shared_variables; /* by rising offset; ends with 0 */
  uint32_t parameter_count, parameter_bytes;
  uint32_t static_shared_bytes; /* as a GPU counts them, without our gaps */
  uint32_t dynamic_offset;
  uint32_t max_threads; /* from __launch_bounds__, or 0 */
  CuemuDim cluster;     /* from __cluster_dims__, or zeros */
  uint32_t stack_bytes; /* enough for every chain of calls without recursion */
  uint32_t largest_frame;
  uint32_t recursive;
  uint32_t local_bytes;         /* the variables that a GPU too would keep in a thread's memory */
  uint32_t polls_in_loops;      /* its loops call cuemu_poll; those of plain C do not */
  uint32_t registers;           /* that each thread needs on a GPU; 0 if unknown */
  uint32_t registers_are_exact; /* the count is ptxas's, and not a low estimate */
  uint32_t doubts;              /* a bit for each Doubt that its code raises; see base/doubts.h */
  uint32_t updates;    /* a bit for each operation and width of its other atomics, which commute */
  uint32_t is_library; /* it is defined in library code, as CUB's kernels are */
  uint32_t loads_pointers;  /* it may use a pointer that is not among its arguments */
  uint32_t prints_or_traps; /* it has a printf, an assert or a trap */
} CuemuKernel;

/* Whether any number of such atomics leave the same value, in whatever order they are made. */
static inline bool atomic_commutes(uint32_t how) {
  uint32_t op = CUEMU_ATOMIC_OP(how);
  return (op >= CUEMU_ATOMIC_ADD && op <= CUEMU_ATOMIC_UMAX) ||
         (op >= CUEMU_ATOMIC_AND && op <= CUEMU_ATOMIC_XOR);
}

enum { CUEMU_LONGEST_PADDING = 63 };

typedef struct {
  uint32_t abi_version;
  uint32_t site_count, variable_count, kernel_count;
  const CuemuSite *sites;
  const CuemuVariable *variables;
  const CuemuKernel *kernels;
  uint32_t architecture;    /* that the code was compiled for: 80 for sm_80 */
  uint64_t padding_lengths; /* bit N is set if some struct has N bytes of padding in a row */
  const CuemuWork *works;   /* by rising site; none if the compiler made no estimate */
  uint64_t work_count;
} CuemuModule;

/* What one source file's host code registers. Under -rdc several share a module, and each one's
 * file-local symbols end in its suffix. */
typedef struct {
  const CuemuModule *module;
  const char *suffix;
} CuemuUnit;

/* ---- Shadow memory ----
 *
 * A stamp records one access: when it was made, by which thread, and at which site. Later accesses
 * have larger stamps, so one comparison tells whether an access came before the last barrier. A
 * cell with either of the two top bits set fails that comparison, and so takes the slow path.
 *
 *    63      62     61 .. 29   28 .. 19    18     17 .. 0
 *   list  tainted     tick      thread   atomic    site                                          */
typedef uint64_t Stamp;
enum { STAMP_THREAD_SHIFT = 19, STAMP_TICK_SHIFT = 29, CUEMU_MAX_SITES = 1 << 18 };
#define STAMP_ATOMIC ((Stamp)1 << 18)
#define STAMP_THREADS ((Stamp)1023 << STAMP_THREAD_SHIFT)
#define STAMP_TAINTED ((Stamp)1 << 62)
#define STAMP_LIST ((Stamp)1 << 63)

/* A taint marks a value as uninitialised; 0 means that the value is good. Its upper bits number the
 * read that produced the value, and its lowest four say which bytes of a 4-byte word are affected.
 * For a value in a register, all four are set. TAINT_COPIED stays set for as long as the value is
 * only moved, and arithmetic clears it. */
typedef uint32_t Taint;
enum { TAINT_BYTES = 0xf, TAINT_COPIED = 0x10, TAINT_SOURCE_SHIFT = 5 };

/* Nothing has written these bytes, and nothing has read them yet. */
#define TAINT_UNWRITTEN ((Taint)1 << TAINT_SOURCE_SHIFT | TAINT_BYTES)
/* The value of a read that was reported as a fault. Its uses are not reported again. */
#define TAINT_POISONED ((Taint)2 << TAINT_SOURCE_SHIFT | TAINT_BYTES)
/* A local variable that nothing has set. Reads of memory have larger taints, and so win. */
#define TAINT_OF_LOCAL(variable)                                                                   \
  ((Taint)((variable) + 2) << TAINT_SOURCE_SHIFT | TAINT_COPIED | TAINT_BYTES)

typedef enum { USE_BRANCH, USE_ADDRESS, USE_PRINT, USE_GLOBAL_STORE, USE_READ } TaintUse;

/* A block's segment holds its shared memory, then a stamp per word for writes, then one for reads,
 * then a filter tag and two stamps per byte. The odd distances keep them all in different cache
 * sets. */
enum {
  SHARED_WINDOW = 1 << 20,
  SHARED_GAP = 128, /* between arrays; a whole row of banks */
  SHARED_WRITES_AT = SHARED_WINDOW + 1344,
  SHARED_READS_AT = 3 * SHARED_WINDOW + 2688,
  SHARED_FILTER_AT = 5 * SHARED_WINDOW + 3392,
  SHARED_BYTE_WRITES_AT = 7 * SHARED_WINDOW + 704,
  SHARED_BYTE_READS_AT = 15 * SHARED_WINDOW + 2048
};

/* The filter spares repeated reads of shared memory their checks. If a byte has the block's current
 * tag, an earlier read since the last barrier has been checked and recorded, and whatever would
 * race with a new read races with that one too. With FILTER_ATOMIC, the same holds for atomic
 * updates. */
enum { FILTER_ATOMIC = 0x80, LAST_FILTER_TAG = 0x7e, UNUSED_FILTER_TAG = 0x7f };
#define IN_EACH_BYTE(tag) ((uint64_t)(tag) * 0x0101010101010101U)

enum { ARENA_GRANULE_SHIFT = 24 };

/* The part of an allocation's record that compiled code reads. */
typedef struct {
  char *base;
  uint64_t open_bytes;  /* its size, or 0 if every access has to take the slow path */
  uint64_t initialised; /* this many leading bytes were written, whatever their stamps say */
  Stamp *writes, *reads;
  struct CuemuLine *lines; /* see abi/lines.h; NULL for shared memory */
} CuemuRegion;

typedef struct {
  uintptr_t base, size;
  CuemuRegion **directory; /* by granule */
  uintptr_t watched;       /* host accesses to this many bytes from `base` on go to the machine */
} CuemuArena;

/* ---- Views ----
 *
 * A kernel's view table lists the parameters and variables through which it reaches global memory.
 * The allocation behind each is looked up once per launch, which gives a view. Reads of an
 * allocation that nothing writes during the launch need no stamps at all. */
enum { CUEMU_MAX_VIEWS = 24 };

typedef struct {
  uint32_t count;
  uint32_t written; /* a bit for each view; all bits if the kernel may write elsewhere too */
  struct {
    uint32_t variable; /* or 0, for the pointer at `offset` in the parameters */
    uint32_t offset;
  } sources[CUEMU_MAX_VIEWS];
} CuemuViewTable;

typedef struct {
  _Alignas(64) uint64_t read_only_bytes; /* reading these needs no check beyond the bounds */
  CuemuRegion region;
} CuemuView;

/* ---- The running thread ---- */

/* A local variable whose address left its function. */
typedef struct CuemuLocal {
  struct CuemuLocal *next;
  char *base;
  Taint *taints; /* one per word */
  uint32_t variable;
  /* While `*ended & bit` is set, its function runs outside the variable's scope. `ended` is NULL if
   * the scope is the whole function. */
  const uint64_t *ended;
  uint64_t bit;
} CuemuLocal;

enum { CUEMU_MAX_CALL_DEPTH = 16, CUEMU_MAX_TAINTS = 64, CUEMU_MAX_ACCESS = 64 };

enum { WARP_SIZE = 32, MAX_THREADS = 1024, MAX_WARPS = MAX_THREADS / WARP_SIZE };

typedef struct {
  uint32_t excused_site;  /* whose address came from a reported fault, so its own is not reported */
  uint32_t escaped_count; /* of out-of-bounds pointers that it has stored or passed on */
  CuemuDim index;
  uint32_t rank;
  char *stack_limit;
  CuemuLocal *locals;
  uint32_t depth;
  uint32_t calls[CUEMU_MAX_CALL_DEPTH]; /* the sites of the outermost calls in progress */
} CuemuThread;

typedef struct {
  _Alignas(64) char bytes[CUEMU_MAX_ACCESS];
  Taint taints[CUEMU_MAX_ACCESS / 4];
} CuemuScratch;

/* Loop iterations that a thread starts its turn with. A budget below 0 polls at each. */
enum { CUEMU_LOOP_BUDGET = 1 << 20 };

/* What a worker is running. The checker sets the bounds to 0 to send every access to the slow path.
 */
typedef struct {
  CuemuThread *thread;
  CuemuThread *handoff_last; /* see emu/execute/fibers/handoff.h */
  uint32_t handoff_site, handoff_mask;
  Stamp stamp;        /* the tick and the thread, ready for a site */
  Stamp tick_stamp;   /* the tick alone */
  Stamp block_start;  /* shared stamps below this are from an earlier block */
  Stamp epoch_start;  /* shared stamps below this are from before the last barrier */
  Stamp ordered_span; /* from block_start to epoch_start */
  Stamp launch_start; /* global stamps below this are from work that is ordered before ours */
  uint64_t tag;       /* the current filter tag, in each byte */
  uint64_t given_tag; /* the same if a checked read may set the tag; else 0 */
  const CuemuViewTable *view_table; /* that `views` were opened for */
  struct CheckedBlock *checked;     /* the checker's state of the running block */
  struct CuemuCarving *carving;     /* of the running block; see abi/carving.h */
  struct Speculation *speculation;  /* the same for a block that runs as vectors */
  struct Keeper *keeper;            /* see emu/check/races/keeping.h */
  struct StepLog *step_log;         /* NULL unless the fast paths have to log; see abi/step_log.h */
  char *shared;
  int32_t budget;      /* loop iterations until the machine is polled */
  int32_t full_budget; /* that a thread starts its turn with */
  uint32_t task;       /* the serial of the launch */
  uint32_t site;       /* of the primitive being called */
  uint32_t dynamic_offset, dynamic_size;
  bool tells_outcomes; /* of branches; see abi/work.h */
  CuemuDim block_index, block_dim, grid_dim;
  Taint arguments[CUEMU_MAX_TAINTS], results[CUEMU_MAX_TAINTS];
  CuemuScratch read, written; /* an access that the machine carries out goes through these */
  CuemuView views[CUEMU_MAX_VIEWS];
  uint64_t views_version; /* lets the checker see that `views` are up to date */
} CuemuNow;

/* Only the pointer is thread-local, since a library that is loaded with dlopen gets little room for
 * such data. Compiled code never changes workers, so to the optimiser the pointer is a constant. */
#ifdef CUEMU_INLINE_HOOKS
extern _Thread_local CuemuNow *const cuemu_worker __attribute__((tls_model("initial-exec")));
#else
extern _Thread_local CuemuNow *cuemu_worker __attribute__((tls_model("initial-exec")));
#endif
#define cuemu_now (*cuemu_worker)
extern CuemuArena cuemu_arena;

/* ---- Calls from compiled code into the machine ----
 *
 * `origin` is the pointer that `address` was computed from, and decides which object is meant. */

void cuemu_read(const char *address, const char *origin, uint32_t size, uint32_t site);
void cuemu_write(char *address, const char *origin, uint32_t size, uint32_t site);
/* The write's site follows `site`. */
void cuemu_copy(char *to, const char *to_origin, const char *from, const char *from_origin,
                uint64_t size, uint32_t site);
void cuemu_fill(char *to, const char *origin, uint32_t byte, uint64_t size, uint32_t site);
uint64_t cuemu_atomic(char *address, const char *origin, uint64_t value, uint64_t expected,
                      uint32_t how, uint32_t order, Taint taint, uint32_t site);
/* These check and record an access, which the caller then carries out. If they return false, it has
 * to go through cuemu_read or cuemu_write. */
bool cuemu_try_read(const char *address, const char *origin, uint32_t size, uint32_t site);
bool cuemu_try_write(const char *address, const char *origin, uint32_t size, uint32_t site);
/* The first fast path's check of an access to global memory that is within its bounds. */
bool cuemu_note_word_read(const CuemuRegion *region, uint64_t offset, uint32_t site);
bool cuemu_note_word_write(const CuemuRegion *region, uint64_t offset, uint32_t site);
bool cuemu_note_access(const CuemuRegion *region, uint64_t offset, uint32_t size, uint32_t site,
                       bool writes);
/* These return where to carry an access out: the first two if that path has turned it down, and
 * the others if it has accepted the access and there is a step log. */
const char *cuemu_read_slowly(const char *address, const char *origin, uint32_t size,
                              uint32_t site);
char *cuemu_write_slowly(char *address, const char *origin, uint32_t size, Taint taint,
                         uint32_t site);
const char *cuemu_log_read(const char *address, const char *origin, uint32_t size, uint32_t site);
char *cuemu_log_write(char *address, const char *origin, uint32_t size, Taint taint, uint32_t site);
/* As cuemu_outcome, through the step log if it can. */
void cuemu_log_outcome(uint32_t site);
/* In a build with assertions, these hold a fast path against the plain rules. The first is called
 * before the fast path changes anything, and the second if the fast path has accepted the access.
 */
bool cuemu_rules_accept(const char *address, const char *origin, uint32_t size, uint32_t site,
                        AccessKind kind);
void cuemu_assert_accepted(bool rules_accept, const char *address, const char *origin,
                           uint32_t size, uint32_t site, AccessKind kind);
/* As __cuemu_warp, with the request and its result in the Thread. */
void cuemu_warp_request(uint32_t site);
void cuemu_open_views(const CuemuViewTable *table);
void cuemu_local_fault(int64_t offset, uint32_t size, uint32_t site);
/* The access at `site` is to a local variable whose scope has ended. */
void cuemu_scope_fault(uint32_t variable, uint32_t size, uint32_t site);
void cuemu_pointer_escapes(const char *pointer, const char *origin, uint32_t site);
void cuemu_taint_used(Taint taint, uint32_t use, uint32_t site);
/* `state` is a hash of what the loop carries from one iteration to the next. */
void cuemu_poll(uint64_t state, uint32_t site);
void cuemu_loop_begins(uint32_t site);
/* The running thread passes a site of abi/work.h, which the step log did not take. */
void cuemu_outcome(uint32_t site);
void cuemu_made_progress(void);
void cuemu_plain_volatile(const void *address, uint32_t site);
void cuemu_plain_polled(const void *address, uint32_t site);
/* Ends the launch unless `pointer` points to a device function. Returns the checked entry. */
void *cuemu_callee(const void *pointer, Taint taint, uint32_t site);
_Noreturn void cuemu_stack_overflow(uint32_t site);

/* From host code. Returns the address to use, which differs if the access is a fault. */
void *cuemu_host_access(void *address, uint64_t size, CuemuSite *site);
/* The same for a pointer that is given to free or delete. */
void *cuemu_host_release(void *address, CuemuSite *site);
/* Host code names a __device__ or __constant__ variable. */
void cuemu_host_names_symbol(const char *name, CuemuSite *site);
/* The destination or the source of the copy at `call` came from this ordinary buffer. `vector` is
 * the std::vector that had it as its storage then, or NULL. */
void cuemu_host_buffer(const CuemuSite *call, uint32_t is_destination, const char *base,
                       uint64_t size, const CuemuSite *allocated_at, const void *vector);
/* The user's latest call of a function from a library's header. */
extern _Thread_local const CuemuSite *cuemu_library_caller
    __attribute__((tls_model("initial-exec")));
/* Set before each API call. */
extern _Thread_local CuemuSite *cuemu_call_site __attribute__((tls_model("initial-exec")));

#endif
