/* files.h: input files for unit tests. They live in memory, and go with the test's process. */
#ifndef CUEMU_TESTS_FILES_H
#define CUEMU_TESTS_FILES_H
#include "base/os.h"

/* The path of a file that holds a string literal, which may contain NULs. */
#define FILE_WITH(literal) os_file_in_memory(literal, sizeof(literal) - 1)

#endif
