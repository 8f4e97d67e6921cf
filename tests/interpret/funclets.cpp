extern "C" void note(int) noexcept;

struct Guard {
  ~Guard() { note(1); }
};

struct First {
  int unused = 0;
};

struct Second {
  int number = 20;
};

struct Error : First, Second {
  int code;
  Error(int code) : code(code) {}
  Error(const Error &other) : code(other.code + 1) { note(100 + other.code); }
  ~Error() { note(200 + code); }
};

__attribute__((noinline)) static void fail() {
  Guard guard;
  throw Error(7);
}

extern "C" void f() {
  try {
    try {
      try {
        fail();
      } catch (int) {
        note(-1);
      } catch (Second &base) {
        note(base.number);
        throw;
      }
    } catch (Error copy) {
      note(copy.code);
      throw;
    }
  } catch (Error &original) {
    note(original.code);
  }
  try {
    try {
      throw 3;
    } catch (int number) {
      note(number);
      throw 4.0;
    }
  } catch (double number) {
    note(static_cast<int>(number));
  }
}
