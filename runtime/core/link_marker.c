#include "abi/link_marker.h"

/* Every object from cuemu-nvcc lists this symbol as a constructor, because no linker discards
 * those. Linking such an object without cuemu's runtime therefore fails. */
__attribute__((used)) static void do_nothing(void) {}

__asm__(".globl " LINK_MARKER "\n.type " LINK_MARKER ",%function\n.set " LINK_MARKER ",do_nothing");
