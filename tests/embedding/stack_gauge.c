// Linked into a firmware, this paints the stack before main and reports how much was used.

#include <stdint.h>
#include <stdio.h>

enum { WORDS = 16384, SPARED = 32, PAINT = 0x5A17C0DE };
static volatile uint32_t *top;

__attribute__((constructor)) static void paint(void) {
  top = __builtin_frame_address(0);
  for (int depth = SPARED; depth < WORDS; depth++)
    top[-depth] = PAINT;
}

__attribute__((destructor)) static void report(void) {
  int depth = WORDS - 1;
  while (top[-depth] == PAINT)
    depth--;
  fprintf(stderr, "deepest stack: %d bytes\n", 4 * depth);
}
