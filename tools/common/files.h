/* files.h: files and folders, for commands that fail if they cannot have them. */
#ifndef CUEMU_FILES_H
#define CUEMU_FILES_H
#include "base/formats/report_format.h"
#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* The names in a folder, sorted, without the hidden ones. NULL if it cannot be read. */
GPtrArray *folder_names(const char *folder);
void folder_make(const char *folder);
char *folder_make_temporary(void);
/* Removes links, and does not follow them. */
void folder_remove(const char *path);

/* These replace the file whole or not at all. */
void file_save(const char *path, const char *text);
void file_save_json(const char *path, const json_t *json);

#define EACH_JSON(item, array)                                                                     \
  for (size_t item##_at = 0, item##_go = 1; item##_go && item##_at < json_array_size(array);       \
       item##_at++)                                                                                \
    for (json_t *item = (item##_go = 0, json_array_get(array, item##_at)); !item##_go;             \
         item##_go = 1)

#endif
