// Start-up for a Cortex-M board with newlib, such as QEMU's MPS2.

#include <stdint.h>

extern void _start(void);
extern char __stack[];

static void reset(void) {
#ifdef __ARM_FP
  volatile uint32_t *const coprocessor_access = (uint32_t *)0xE000ED88;
  *coprocessor_access |= 0xFu << 20;
  __asm volatile("dsb; isb");
#endif
  _start();
}

__attribute__((section(".vectors"), used)) const struct {
  void *stack;
  void (*reset)(void);
} vectors = {__stack, reset};
