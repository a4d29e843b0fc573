#include "emu/execute/tasks/print.h"
#include "base/util.h"
#include "emu/execute/tasks/queue.h"
#include "emu/execute/tasks/run.h"
#include <stdlib.h>
#include <string.h>

/* A grid that has printed this much writes it at once, in whatever order its blocks ended. */
enum { LARGEST_QUEUE = 256 << 20 };

typedef struct Piece {
  uint64_t rank;
  PrintBuffer buffer;
} Piece;

typedef struct Output {
  uint32_t slot, serial;
  uint64_t position;
  PrintQueue queue;
  struct Output *next;
} Output;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Output *waiting; /* in the order of launch */

void print_append(PrintBuffer *buffer, const char *text, size_t length) {
  if (!length) return;
  ARRAY_RESERVE(buffer, length);
  memcpy(buffer->items + buffer->count, text, length);
  buffer->count += length;
}

static int compare_pieces(const void *a, const void *b) {
  return three_way(((const Piece *)a)->rank, ((const Piece *)b)->rank);
}

static void write_queue(PrintQueue *queue) {
  if (emu_options.schedule != SCHEDULE_RANDOM)
    qsort(queue->pieces.items, queue->pieces.count, sizeof(Piece), compare_pieces);
  ARRAY_EACH(piece, &queue->pieces) {
    fwrite(piece->buffer.items, 1, piece->buffer.count, stdout);
    ARRAY_CLEAR(&piece->buffer);
  }
  ARRAY_CLEAR(&queue->pieces);
  *queue = (PrintQueue){0};
}

/* NULL stands for everything. */
static void write_outputs(const Frontier *seen) {
  for (Output **link = &waiting, *output; (output = *link);) {
    if (seen && frontier_at(seen, output->slot) < output->position) {
      link = &output->next;
      continue;
    }
    *link = output->next;
    write_queue(&output->queue);
    free(output);
  }
}

void print_end_block(PrintBuffer *buffer, PrintQueue *queue, uint64_t rank) {
  if (!buffer->count) return;
  pthread_mutex_lock(&lock);
  ARRAY_APPEND(&queue->pieces, (Piece){rank, *buffer});
  queue->bytes += buffer->capacity + sizeof(Piece);
  *buffer = (PrintBuffer){0};
  if (queue->bytes > LARGEST_QUEUE) {
    write_outputs(NULL);
    write_queue(queue);
  }
  pthread_mutex_unlock(&lock);
}

void print_hand_over(PrintQueue *queue, const TaskRecord *launch) {
  if (!queue->pieces.count) return;
  Output *output = emu_alloc(sizeof *output);
  pthread_mutex_lock(&lock);
  Output **link = &waiting;
  while (*link && (*link)->serial < launch->serial) link = &(*link)->next;
  *output = (Output){launch->queue, launch->serial, launch->position, *queue, *link};
  *link = output;
  *queue = (PrintQueue){0};
  pthread_mutex_unlock(&lock);
}

void print_flush(const Frontier *seen) {
  pthread_mutex_lock(&lock);
  write_outputs(seen);
  pthread_mutex_unlock(&lock);
}

void print_flush_all(void) { print_flush(NULL); }
