/* process_tree.h: running a program until it and the processes that it started have ended. */
#ifndef CUEMU_PROCESS_TREE_H
#define CUEMU_PROCESS_TREE_H

typedef struct {
  int status;            /* the program's, from waitpid */
  unsigned left_running; /* background processes that were not waited for */
} TreeEnding;

/* Passes signals on to the program, and leaves them blocked, so that the report gets out. It does
 * not wait for a daemon, which has left the session, nor for anything after an interrupt. */
TreeEnding run_process_tree(char **command);

#endif
