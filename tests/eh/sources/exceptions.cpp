// Leaves functions in every way that C++14 has, and prints what happens on the way.
#include <cstdio>
#include <exception>
#include <pthread.h>
#include <stdexcept>
#include <vector>

struct Noisy {
  const char *name;
  ~Noisy() { std::printf("~%s\n", name); }
};
struct Base {
  virtual ~Base() {}
};
struct Derived : Base {};

volatile int kind;

void act() {
  switch (kind) {
  case 1:
    throw 1;
  case 2:
    throw 2.0;
  case 3:
    throw Derived();
  case 4:
    std::vector<int>().at(1);
    break;
  case 5:
    throw 'c';
  case 6:
    pthread_exit(nullptr);
  }
}

void no_pad() { act(); }

void typed_catch() {
  try {
    no_pad();
  } catch (int value) {
    std::printf("int %d\n", value);
  }
}

void nested_catches() {
  try {
    try {
      typed_catch();
    } catch (Base &) {
      std::puts("base");
    }
  } catch (const std::out_of_range &) {
    std::puts("range");
  }
}

void cleanup_inside_catch() {
  try {
    Noisy noisy{"inner"};
    act();
  } catch (double) {
    Noisy noisy{"handler"};
    throw 3;
  }
}

void rethrows() {
  try {
    cleanup_inside_catch();
  } catch (...) {
    std::puts("passing");
    throw;
  }
}

void filtered() throw(int, double) { act(); }

void catches_in_destructor() {
  struct Careful {
    ~Careful() {
      try {
        throw 4;
      } catch (int) {
        std::puts("caught while unwinding");
      }
    }
  } careful;
  act();
}

void constructor_fails() {
  struct Member {
    Noisy noisy{"member"};
    Member() try { act(); } catch (char) {
      std::puts("constructor");
    }
  };
  delete[] new Member[2];
}

void recurse(int levels) {
  try {
    levels ? recurse(levels - 1) : act();
  } catch (long) {
    std::puts("never");
  }
}

void in_a_loop() {
  for (int round = 0; round < 3; ++round) {
    Noisy noisy{"round"};
    try {
      recurse(3);
    } catch (char) {
      continue;
    }
    if (round == 1)
      return;
  }
}

void stored_for_later() {
  std::exception_ptr stored;
  try {
    act();
  } catch (Derived &) {
    stored = std::current_exception();
  }
  if (stored)
    std::rethrow_exception(stored);
}

void *attempt(void *body) {
  try {
    reinterpret_cast<void (*)()>(body)();
    std::puts("returned");
  } catch (int value) {
    std::printf("escaped: int %d\n", value);
  } catch (double) {
    std::puts("escaped: double");
  } catch (char) {
    std::puts("escaped: char");
  } catch (Base &) {
    std::puts("escaped: base");
  } catch (std::exception &) {
    std::puts("escaped: standard");
  }
  return nullptr;
}

int main() {
  std::set_unexpected([] { throw 5; });
  for (auto body : {no_pad, typed_catch, nested_catches, cleanup_inside_catch, rethrows, filtered,
                    catches_in_destructor, constructor_fails, in_a_loop, stored_for_later})
    for (int next = 0; next <= 6; ++next) {
      kind = next;
      pthread_t thread;
      pthread_create(&thread, nullptr, attempt, reinterpret_cast<void *>(body));
      pthread_join(thread, nullptr);
    }
}
