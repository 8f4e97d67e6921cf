//! The page's code needs a build script, so it is quoted from the example, which runs.

const EXAMPLE: [&str; 3] = [
    include_str!("../../../examples/cpp_analysis/build.rs"),
    include_str!("../../../examples/cpp_analysis/cpp/dependences.rs"),
    include_str!("../../../examples/cpp_analysis/tests/triangular_nest.rs"),
];

#[test]
fn the_page_quotes_the_example() {
    let blocks: Vec<&str> =
        include_str!("../../../docs/cpp.md").split("```rust,ignore\n").collect();
    assert!(blocks.len() > 1, "the page has no code");
    for block in &blocks[1..] {
        let (code, _) = block.split_once("```").unwrap();
        assert!(EXAMPLE.iter().any(|file| file.contains(code)), "the example lacks:\n{code}");
    }
}
