/* flag_values.h: nvcc's rules for commas, quotes and backslashes in the value of a flag. */
#ifndef CUEMU_FLAG_VALUES_H
#define CUEMU_FLAG_VALUES_H

/* Splits at commas, except within double quotes and after a backslash. The items keep their quotes
 * and backslashes, and none is empty. */
char **split_list(const char *value);
/* Replaces each backslash and the character after it by that character, in place. */
char *unescape(char *item);
/* The macros of one -D, each as NAME or NAME=VALUE. */
char **split_definitions(const char *value);

#endif
