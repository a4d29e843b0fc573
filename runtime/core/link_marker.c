#include "abi/link_marker.h"

/* Each object lists the marker among its constructors, which no linker discards. */
__attribute__((used)) static void do_nothing(void) {}

__asm__(".globl " LINK_MARKER "\n.type " LINK_MARKER ",%function\n.set " LINK_MARKER ",do_nothing");
