/* clang_warnings.h: the refusals that clang finds, mostly through attributes in our headers. */
#ifndef CUEMU_CLANG_WARNINGS_H
#define CUEMU_CLANG_WARNINGS_H

/* Reports the refusals among clang's `messages`, and returns the other messages. */
char *report_clang_refusals(const char *messages);

#endif
