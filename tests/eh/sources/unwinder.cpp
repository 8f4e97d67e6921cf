// Calls `f` on a thread, and has its callee `thrower` return, throw, or force the thread to unwind.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *how;
static int entries, exits, handlers;

extern "C" {
void f();
void enter() { ++entries; }
void leave() { ++exits; }
void handle() { ++handlers; }

void thrower() {
  if (!strcmp(how, "force"))
    pthread_exit(nullptr);
  if (!strcmp(how, "throw"))
    throw 1;
}
}

static void *run(void *) {
  try {
    f();
  } catch (int) {
  }
  return nullptr;
}

int main(int, char **arguments) {
  how = arguments[1];
  pthread_t thread;
  pthread_create(&thread, nullptr, run, nullptr);
  pthread_join(thread, nullptr);
  printf("%d %d %d", entries, exits, handlers);
}
