/* keys.h: the values in an assignment file. A key that a section lacks is looked up in
 * [assignment]. Each function fails with a message that names the key if its value is bad. */
#ifndef CUEMU_GRADE_KEYS_H
#define CUEMU_GRADE_KEYS_H
#include "tools/grade/grade.h"

#define MAIN_GROUP "assignment"

typedef struct {
  const char *path, *folder;
  GKeyFile *keys;
  GChecksum *sum;
} Reader;

/* NULL if it is missing or empty. */
char *text_at(const Reader *reader, const char *group, const char *key);
uint64_t number_at(const Reader *reader, const char *group, const char *key, uint64_t least,
                   uint64_t otherwise);
/* A number that is not negative, and may have a fraction. */
double amount_at(const Reader *reader, const char *group, const char *key, double otherwise);
/* Whether it is the word `chosen`, and not the default `usual`. */
bool choice_at(const Reader *reader, const char *group, const char *key, const char *usual,
               const char *chosen);
char **words_at(const Reader *reader, const char *group, const char *key, const char *otherwise);
/* These two return an absolute path, and add the file to the reader's sum. */
char *existing_file(const Reader *reader, const char *name);
char *file_at(const Reader *reader, const char *group, const char *key);

#endif
