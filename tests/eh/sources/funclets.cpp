// Needs no headers, so it compiles for targets whose libraries are not installed.
void act();
struct Guard {
  ~Guard();
};
struct Loud {
  ~Loud() noexcept(false);
};

void no_pad() { act(); }

void typed_catch() {
  try {
    no_pad();
  } catch (int) {
    act();
  }
}

int nested(int rounds) {
  Guard outer;
  for (int round = 0; round < rounds; ++round)
    try {
      Loud inner;
      typed_catch();
    } catch (double) {
      Guard handler;
      try {
        act();
      } catch (char) {
        return round;
      }
    } catch (...) {
      throw;
    }
  return -1;
}

void never_throws() noexcept { nested(2); }

#ifdef _WIN32
int filter();

void structured() {
  __try {
    __try {
      act();
    } __finally {
      act();
    }
  } __except (filter()) {
    act();
  }
  act();
}
#endif
