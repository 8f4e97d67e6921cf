# An out-of-tree pass with a lit suite. Only the last lines are about ir-harness.
#
#   cmake -S . -B build -DLLVM_DIR=/usr/lib/llvm-22/lib/cmake/llvm
#   cmake --build build
#   ctest --test-dir build --output-on-failure
cmake_minimum_required(VERSION 3.20)
project(DivToShift C CXX)

find_package(LLVM REQUIRED CONFIG)

add_library(DivToShift MODULE DivToShift.cpp)
set_target_properties(DivToShift PROPERTIES PREFIX "")
target_compile_features(DivToShift PRIVATE cxx_std_17)
target_include_directories(DivToShift SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(DivToShift PRIVATE -fno-rtti)
endif()

configure_file(test/lit.site.cfg.py.in test/lit.site.cfg.py @ONLY)

# It must be built for the same LLVM.
find_program(IR_HARNESS ir-harness REQUIRED)
set(tests "${PROJECT_SOURCE_DIR}/test")
set(pass --load-pass-plugin $<TARGET_FILE:DivToShift> --passes div-to-shift)

enable_testing()
add_test(NAME lit COMMAND ${IR_HARNESS} lit "${PROJECT_BINARY_DIR}/test" --check --junit lit.xml)
add_test(NAME check COMMAND ${IR_HARNESS} check "${tests}" ${pass})
add_test(NAME fuzz COMMAND ${IR_HARNESS} fuzz --corpus "${tests}" --cases 200 ${pass})
