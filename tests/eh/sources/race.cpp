// Lets exceptions pass through a typed catch, and then has a data race.
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

int shared;
int finished;

void thrower() { throw 2.0; }

void passed_through() {
  try {
    thrower();
  } catch (int) {
  }
}

void *first_writer(void *) {
  shared = 1;
  // Relaxed, so that it orders the writes in time without synchronising them.
  __atomic_store_n(&finished, 1, __ATOMIC_RELAXED);
  return nullptr;
}

void second_writer() { shared = 2; }

int main(int, char **arguments) {
  for (int left = atoi(arguments[1]); left > 0; --left)
    try {
      passed_through();
    } catch (double) {
    }
  pthread_t thread;
  pthread_create(&thread, nullptr, first_writer, nullptr);
  while (!__atomic_load_n(&finished, __ATOMIC_RELAXED))
    usleep(100);
  second_writer();
  pthread_join(thread, nullptr);
}
