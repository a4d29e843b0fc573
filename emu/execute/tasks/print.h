/* print.h: device output, which waits until the host synchronises, as on a GPU. */
#ifndef CUEMU_PRINT_H
#define CUEMU_PRINT_H
#include "base/array.h"
#include "emu/execute/tasks/task.h"

/* What one block has printed. Zero is empty. */
typedef ARRAY_OF(char) PrintBuffer;

/* What the ended blocks of one grid have printed. Zero is empty. */
typedef struct {
  ARRAY_OF(struct Piece) pieces;
  size_t bytes;
} PrintQueue;

void print_append(PrintBuffer *buffer, const char *text, size_t length);
/* These leave their first argument empty. */
void print_end_block(PrintBuffer *buffer, PrintQueue *queue, uint64_t rank);
void print_hand_over(PrintQueue *queue, const TaskRecord *launch);

/* Writes the output of the launches within `seen`. */
void print_flush(const Frontier *seen);
void print_flush_all(void);

#endif
