/* constants.h: a rough value for an integer expression of the user's file. */
#ifndef CUEMU_LAUNCH_CONSTANTS_H
#define CUEMU_LAUNCH_CONSTANTS_H

/* A name stands for what `text` first assigns to it. Returns 0 unless that gives a positive int. */
unsigned constant_value(const char *expression, const char *text);

#endif
