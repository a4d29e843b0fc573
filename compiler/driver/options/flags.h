/* flags.h: nvcc's command line. */
#ifndef CUEMU_FLAGS_H
#define CUEMU_FLAGS_H
#include "compiler/host/host.h"

typedef enum {
  GOAL_PROGRAM,
  GOAL_OBJECTS,      /* -c */
  GOAL_ARCHIVE,      /* -lib */
  GOAL_DEVICE_LINK,  /* -dlink */
  GOAL_MODULE,       /* -fatbin, -cubin, -ptx */
  GOAL_HOST_SOURCE,  /* -cuda */
  GOAL_PREPROCESSED, /* -E */
  GOAL_RULE          /* -M */
} Goal;

/* -M and its kin. */
typedef struct {
  bool wanted, without_system, phony_targets;
  const char *file, *target;
} RuleOptions;

typedef enum { SETTING_DEFAULT, SETTING_OFF, SETTING_ON } Setting;

/* --use_fast_math only changes the defaults of the others, so their order does not matter. */
typedef struct {
  bool fast;
  Setting contraction, flush_to_zero, precise_division;
} MathOptions;

typedef struct {
  Goal goal;
  char **words; /* as they were given */
  GPtrArray *inputs;
  GPtrArray *launches, *printed; /* the values of --launch and --print; NULL for a bare --print */
  const char *launch_source;     /* the input that the launches are added to */
  GPtrArray *both_sides, *host_side, *device_side; /* for clang */
  GPtrArray *macros;                               /* each starts with -D or -U */
  GPtrArray *include_folders, *system_folders, *pre_includes;
  GPtrArray *linker;
  GPtrArray *own_libraries; /* the folders of libraries/ that -l flags ask for */
  GPtrArray *run_arguments, *ptxas_options;
  const char *output, *output_folder, *module_extension, *language, *standard, *host_compiler;
  const char *read_files;        /* where to list every path that the result depends on */
  const char *syntax_filter;     /* for `cuemu fix`: print the syntax trees of such functions */
  const char *overlay;           /* for `cuemu fix`: a folder whose /a/b.cu is read for /a/b.cu */
  unsigned architecture;         /* 90 for sm_90 */
  unsigned oldest_architecture;  /* of those that are named; 0 if none is */
  const char *architecture_list; /* the value of __CUDA_ARCH_LIST__ */
  bool has_specific_features;    /* sm_90a is among the architectures */
  bool run, dry_run, shared, shared_runtime, relocatable;
  bool refusals_are_errors; /* --Werror=nvcc-refuses */
  bool extended_lambdas, relaxed_constexpr;
  bool forward_unknown, no_warnings, no_target_warnings;
  RuleOptions rule;
  DeviceOptions device;
  HostOptions host;
  /* These take effect when the whole command line has been read. */
  const char *arch_value, *optimisation;
  GPtrArray *gencode_values;
  GString *host_options; /* every -Xcompiler, as one line for a shell */
  MathOptions math;
  bool stream_per_thread;
} Invocation;

Invocation parse_flags(char **words);

/* ---- Between the parser and the table ---- */

typedef enum {
  BARE,
  VALUE,        /* after '=' or in the next word; for a one-letter flag, also right after it */
  LIST,         /* the same, with commas between values */
  OPTIONAL_LIST /* a list after '=', or nothing */
} FlagForm;

typedef struct Flag {
  const char *name, *long_name;
  FlagForm form;
  /* NULL if it changes nothing on a CPU. */
  void (*take)(Invocation *invocation, const struct Flag *flag, char *value);
} Flag;

/* flag_table.c; it ends with a flag without a name. */
extern const Flag nvcc_flags[];
void take_words(Invocation *invocation, char **words);
/* host_flags.c: a flag that was meant for gcc. Returns how many of the words it took. */
int take_host_flag(Invocation *invocation, char **words);
/* host_flags.c: takes `host_options`. */
void take_host_options(Invocation *invocation);
/* host_flags.c: the value of -ccbin. */
void take_host_compiler(Invocation *invocation, char *path);

#endif
