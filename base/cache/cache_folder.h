/* cache_folder.h: where built programs and precompiled headers are kept. */
#ifndef CUEMU_CACHE_FOLDER_H
#define CUEMU_CACHE_FOLDER_H

/* Makes the folder if need be. It is the one that CUEMU_CACHE names, or else one in the user's
 * home, or else one among the temporary files. If it cannot be used, returns NULL and sets
 * `*trouble` to the reason. */
char *cache_folder(char **trouble);

#endif
