fn main() {
    ir_harness_build::cpp("cpp/dependences.rs").file("cpp/dependences.cpp").compile();
}
