/* fingerprint.h: a hash of all that a cached result depends on, which serves as its name. */
#ifndef CUEMU_FINGERPRINT_H
#define CUEMU_FINGERPRINT_H
#include <glib.h>

typedef struct Fingerprint Fingerprint;

enum { FINGERPRINT_DIGITS = 32 };

Fingerprint *fingerprint_new(void);
/* NULL differs from every text, so the value of a variable can be passed as it is. */
void fingerprint_add_text(Fingerprint *fingerprint, const char *text);
/* Adds the state of a file, or that it is absent, or that it is a folder. Returns the time of the
 * file's last change, as g_get_real_time counts it, or 0 if it is no file. */
gint64 fingerprint_add_file(Fingerprint *fingerprint, const char *path);
/* Adds a folder's own state, which changes when a name appears in it or leaves it. */
void fingerprint_add_listing(Fingerprint *fingerprint, const char *folder);
/* Adds every file in a folder and below it. */
void fingerprint_add_tree(Fingerprint *fingerprint, const char *path);
/* Frees the fingerprint, and returns the path in `folder` that is named after it. */
char *fingerprint_finish(Fingerprint *fingerprint, const char *folder);

#endif
