// unit_test REPETITIONS parse|build
#include "loop_test.h"
#include "timing.h"

int main(int, char **Arguments) {
  auto *Make = StringRef(Arguments[2]) == "parse" ? parseLoop : buildLoop;
  measure(std::atol(Arguments[1]), [&] {
    LLVMContext Context;
    require(checkedStride(*Make(Context)) == 24, "the stride");
  });
}
