#include "shim.h"

#include "llvm/Support/CommandLine.h"

using namespace llvm;

// Given a stream for its complaints, the parser returns instead of ending the process.
SHIM rust::String irh_parse_options(int32_t Count, const char *const *Words) {
  std::string Complaints;
  raw_string_ostream Out(Complaints);
  return cl::ParseCommandLineOptions(Count, Words, "", &Out) ? nullptr : text(Complaints);
}
