/* options.h: the run options, which `cuemu` takes as arguments and a program from CUEMU_OPTIONS. */
#ifndef CUEMU_OPTIONS_H
#define CUEMU_OPTIONS_H
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef enum { SCHEDULE_WARP, SCHEDULE_RANDOM, SCHEDULE_LOCKSTEP, SCHEDULE_DEVICEEMU } Schedule;
typedef enum { FILL_DEFAULT, FILL_POISON, FILL_ZERO, FILL_RANDOM } SharedFill;

enum { MAX_JOBS = 1024 };
#define NO_SEED UINT64_MAX

/* Each option is one row of a file in base/options/. A choice is stored as the position of its
 * word, counted from `first`. What is not given is zero. */
typedef struct {
#define SWITCH_OPTION(field, name, help) bool field;
#define CHOICE_OPTION(field, name, words, first, help) unsigned field;
#define NUMBER_OPTION(field, name, least, most, help) uint64_t field;
#define TEXT_OPTION(field, name, value, help) char *field;
#define KINDS_OPTION(field, name, help) uint32_t field; /* a bit per FindingKind */
#include "base/options/all.def"
} Options;

#define DEFAULT_OPTIONS ((Options){.seed = NO_SEED})

/* Takes the option at words[0], whose value may be in words[1]. `words` ends with NULL. Returns how
 * many words it took, or 0 if this is no run option. On a mistake it returns -1, and sets `*error`
 * to a message that the caller frees. */
int options_take(Options *options, char *const *words, char **error);
/* Takes options from text that is quoted as for a shell. Returns NULL, or a message. */
char *options_parse(Options *options, const char *text);
void options_print_help(FILE *out);
const char *schedule_name(unsigned schedule);

#endif
