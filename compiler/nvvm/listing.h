/* listing.h: PTX that carries the relocatable code that it was made from. See abi/module_file.h. */
#ifndef CUEMU_LISTING_H
#define CUEMU_LISTING_H

char *listing_of(const char *ptx, const char *code);
/* Replaces each listing by its code. Exits if the PTX was edited, since the edit would be lost. */
char *without_listings(const char *text);

#endif
