#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>

using Clock = std::chrono::steady_clock;

inline void require(bool Holds, const char *What) {
  if (!Holds) {
    std::fprintf(stderr, "the peer failed: %s\n", What);
    std::exit(1);
  }
}

// A peer's whole output is the nanoseconds that one repetition took.
inline void report(Clock::duration Total, long Repetitions) {
  std::printf("%ld\n", std::chrono::nanoseconds(Total).count() / Repetitions);
}

template <class Work> void measure(long Repetitions, Work Once) {
  Once();
  Clock::time_point Start = Clock::now();
  for (long Done = 0; Done != Repetitions; ++Done)
    Once();
  report(Clock::now() - Start, Repetitions);
}
