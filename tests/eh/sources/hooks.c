// Hooks that count, and say on standard error at the end whether they paired up.
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_long entries, exits;
static _Thread_local long depth;

void enter(void) {
  ++entries;
  ++depth;
}

void leave(void) {
  ++exits;
  if (--depth < 0)
    abort();
}

__attribute__((destructor)) static void report(void) {
  fprintf(stderr, "%ld %ld\n", entries, exits);
}
