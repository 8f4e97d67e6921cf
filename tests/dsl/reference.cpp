// The functions of `against_clang.rs`, in C++.
extern "C" {
void note(long) noexcept;
}

template <class Code> struct Cleanup {
  Code Run;
  ~Cleanup() noexcept(false) { Run(); }
};
template <class Code> Cleanup(Code) -> Cleanup<Code>;

extern "C" {
void fail(long kind) {
  if (kind == 1)
    throw 11;
  if (kind == 2)
    throw 2.5;
  if (kind == 3)
    throw 33L;
}

long counted_loops(long a, long b) {
  long sum = 0;
  for (long i = a; i < b; ++i)
    for (long j = i + 1; j < b; j += 2)
      sum += i * j;
  for (long i = b; i > a; i -= 3)
    note(i);
  return sum;
}

long jumps(long a, long b) {
  long seen = 0;
  for (long i = 0; i < 6; ++i) {
    for (long j = 0; j < 4; ++j) {
      if (j == a)
        continue;
      if (i + j == b)
        goto next_row;
      if (i * j == a + b)
        goto done;
      if (i == a)
        break;
      seen = seen * 3 % 1000 + j;
    }
    note(seen);
  next_row:;
  }
done:
  return seen;
}

long swaps(long a, long b) {
  long steps = 0;
  while (b != 0) {
    long rest = a % b;
    a = b;
    b = rest;
    ++steps;
  }
  for (;;) {
    if (steps > 4)
      return a * 100 + steps;
    steps += 2;
  }
}

static bool noted(long x) {
  note(x);
  return x > 1;
}

long conditions(long a, long b) {
  long sign = a < 0 ? -1 : a == 0 ? 0 : 1;
  if ((noted(a) && noted(b)) || !noted(a + b))
    return sign << 2;
  return b >> 1 ^ sign;
}

long arrays(long a, long b) {
  double cells[4];
  for (long i = 0; i < 4; ++i)
    cells[i] = double(a * i) / 2;
  for (long i = 1; i < 4; ++i)
    cells[i] -= cells[i - 1] * double(b);
  return long(cells[3]);
}

long handlers(long a, long b) {
  long state = 0;
  try {
    try {
      state = 1;
      fail(a);
      state = 2;
      fail(b);
      state = 3;
    } catch (double x) {
      state += long(x * 10);
      fail(b);
    }
  } catch (int n) {
    state += n * 100;
  }
  return state;
}

long rethrows(long a, long b) {
  try {
    try {
      fail(a);
    } catch (int) {
      note(1);
      throw;
    } catch (...) {
      note(2);
      fail(b);
      if (b == 0)
        throw;
      return 7;
    }
  } catch (long n) {
    return n;
  }
  return 0;
}

long cleanups(long a, long b) {
  long total = 0;
  Cleanup Outer{[&] { note(total); }};
  for (long i = 0; i < 4; ++i) {
    Cleanup Inner{[&] {
      total += 10;
      try {
        fail(i);
      } catch (...) {
        note(-i);
      }
    }};
    try {
      if (i == a)
        continue;
      if (i == b)
        break;
      if (i == a + b)
        return total + 1000;
      fail(i == 2 ? a : 0);
    } catch (int) {
      if (b == 4)
        continue;
      total += 1;
    }
    total += 100;
  }
  return total;
}
}
