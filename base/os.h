/* os.h: everything that cuemu needs from the operating system beyond POSIX. */
#ifndef CUEMU_OS_H
#define CUEMU_OS_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum { MICROSECOND = 1000, MILLISECOND = 1000 * MICROSECOND, SECOND = 1000 * MILLISECOND };

/* Zeroed memory that costs nothing until it is touched. NULL on failure; `hint` may be 0. */
void *os_reserve(uintptr_t hint, size_t bytes);
void os_unreserve(void *start, size_t bytes);
/* Gives whole pages back; they read as zeros again. */
void os_discard(void *start, size_t bytes);
/* Opens or closes the pages that hold these bytes. */
void os_allow_access(void *start, size_t bytes, bool allows);
void os_prefer_huge_pages(void *start, size_t bytes);
size_t os_page_size(void);
/* How many of the bytes from `start` on are mapped, up to the first page that is not. */
size_t os_mapped_bytes(const void *start, size_t bytes);
uint64_t os_physical_memory(void);
/* The bytes that the process may reserve in all; UINT64_MAX if no limit is set. */
uint64_t os_address_limit(void);

uint64_t os_nanoseconds(void);
uint64_t os_entropy(void);
unsigned os_processor_count(void);
/* The threads of this process, or 0 if unknown. The main thread counts even after it has ended. */
unsigned os_thread_count(void);
/* The second has the effect of a full fence in each thread of the process. Call it only if the
 * first says that the system offers that. */
bool os_can_fence_threads(void);
void os_fence_threads(void);
bool os_is_main_thread(void);
bool os_main_thread_has_ended(void);

/* The resident memory of a process and all its descendants. */
uint64_t os_resident_bytes(long process);
void os_die_with_parent(void);
/* The children of a process's main thread, in an array that ends with 0. The caller frees it. */
long *os_children(long process);
/* From now on, a descendant whose parent ends becomes a child of this process. */
void os_adopt_orphans(void);
/* A notice is a text that descendants can read, whatever became of their environment and their
 * descriptors. os_open_notice gives that of the nearest ancestor that has one, or NULL. */
void os_post_notice(const void *bytes, size_t size);
FILE *os_open_notice(void);

/* These paths are the caller's to free, and NULL if unknown. */
char *os_own_executable(void);
char *os_path_behind(int descriptor);
/* A path to a file with these bytes, which is gone when the process ends. */
char *os_file_in_memory(const void *bytes, size_t size);
/* Loads a shared library from its bytes, and keeps no descriptor. On failure returns NULL, and
 * dlerror, or else errno, has the reason. */
void *os_open_library(const void *bytes, size_t size);

/* A path that opens another process's descriptor anew. */
char *os_path_to_descriptor(long process, int descriptor);
/* An empty file that children inherit, with a number that scripts do not use. -1 on failure. */
int os_inherited_file_in_memory(void);
enum { FIRST_PRIVATE_DESCRIPTOR = 40 };

/* Does what libc's _exit does. The runtime needs this because it replaces _exit. */
_Noreturn void os_exit(int status);
/* Kills the process if it is still running after `seconds`. This ends a signal handler that
 * deadlocks on a lock held by the code that it interrupted. */
void os_limit_last_words(unsigned seconds);
/* Calls `last_words` before a crash or an interrupt ends the process, unless the program handles
 * that signal itself. */
void os_on_fatal_signal(void (*last_words)(int signal));

#endif
