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
  if (buffer->length + length > buffer->capacity) {
    buffer->capacity = 2 * buffer->capacity + length;
    buffer->text = emu_resize(buffer->text, buffer->capacity);
  }
  memcpy(buffer->text + buffer->length, text, length);
  buffer->length += length;
}

static int compare_pieces(const void *a, const void *b) {
  return three_way(((const Piece *)a)->rank, ((const Piece *)b)->rank);
}

static void write_queue(PrintQueue *queue) {
  if (emu_options.schedule != SCHEDULE_RANDOM)
    qsort(queue->pieces, queue->count, sizeof(Piece), compare_pieces);
  for (size_t i = 0; i < queue->count; i++) {
    fwrite(queue->pieces[i].buffer.text, 1, queue->pieces[i].buffer.length, stdout);
    free(queue->pieces[i].buffer.text);
  }
  free(queue->pieces);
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
  if (!buffer->length) return;
  pthread_mutex_lock(&lock);
  if (queue->count == queue->capacity) {
    queue->capacity = 2 * queue->capacity + 4;
    queue->pieces = emu_resize(queue->pieces, queue->capacity * sizeof(Piece));
  }
  queue->pieces[queue->count++] = (Piece){rank, *buffer};
  queue->bytes += buffer->capacity + sizeof(Piece);
  *buffer = (PrintBuffer){0};
  if (queue->bytes > LARGEST_QUEUE) {
    write_outputs(NULL);
    write_queue(queue);
  }
  pthread_mutex_unlock(&lock);
}

void print_hand_over(PrintQueue *queue, const TaskRecord *launch) {
  if (!queue->count) return;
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
