/* The list of commands, to which each COMMAND adds itself. */
#include "tools/common/tool.h"
#include <string.h>

static GSList *commands; /* by name */

static int compare_names(const void *a, const void *b) {
  return strcmp(((const Command *)a)->name, ((const Command *)b)->name);
}

void add_command(const Command *command) {
  commands = g_slist_insert_sorted(commands, (void *)command, compare_names);
}

const GSList *all_commands(void) { return commands; }

const Command *find_command(const char *name) {
  const GSList *found = g_slist_find_custom(commands, &(Command){.name = name}, compare_names);
  return found ? found->data : NULL;
}
