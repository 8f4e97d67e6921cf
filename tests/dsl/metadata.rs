//! Metadata, and attributes on calls.

use ir_harness::prelude::*;

use crate::common::{assert_contains, llvm_tool, stdout_of};

/// The function's instructions that have metadata or are calls, with no names, and with each node
/// and each group of attributes written out.
fn annotated(world: &IrWorld, function: &str) -> Vec<String> {
    fn expand(text: &str, module: &str, outer: &str) -> String {
        let word = |word: &str| {
            let key = word.trim_start_matches("!{").trim_end_matches([',', '}', ')']);
            let key = key.split('(').next().unwrap_or(key);
            let starts = [format!("{key} = "), format!("attributes {key} = ")];
            let definition =
                module.lines().find_map(|line| starts.iter().find_map(|it| line.strip_prefix(it)));
            match definition {
                _ if key.starts_with('%') => word.replace(key, "_"),
                _ if key == outer && !key.is_empty() => word.replace(key, "itself"),
                Some(node) if key.starts_with(['!', '#']) => {
                    word.replace(key, &expand(node, module, key))
                }
                _ => word.to_owned(),
            }
        };
        text.split_whitespace().map(word).collect::<Vec<_>>().join(" ")
    }
    let module = world.to_string();
    let lines = module.lines().skip_while(|line| {
        !(line.starts_with("define") && line.contains(&format!("@{function}(")))
    });
    let lines = lines.skip(1).take_while(|line| *line != "}");
    lines
        .filter(|line| line.contains(", !") || line.contains("call "))
        .map(|line| expand(line, &module, ""))
        .collect()
}

/// Clang's IR for C, with its variables in registers and nothing else optimised.
fn compiled(source: &str) -> Result<IrWorld> {
    let (world, file) = (IrWorld::new(), tempfile::NamedTempFile::new()?);
    std::fs::write(&file, source)?;
    let flags = "-xc --target=x86_64-linux-gnu -O1 -Xclang -disable-llvm-passes -Xclang -disable-lifetime-markers -S -emit-llvm -o-";
    world.parse(stdout_of(llvm_tool("clang").args(flags.split(' ')).arg(file.path())))?;
    world.run("mem2reg")?;
    Ok(world)
}

#[ir_test]
fn tags_hints_and_attributes_are_those_of_clang(world: &IrWorld) -> Result {
    let reference = compiled(
        "struct Cell { short count; double weight; };
         struct Node { int key; struct Cell cell; long total; };
         int probe(float *, short) __attribute__((cold, nothrow));
         void f(struct Node *p, float *q, _Bool *flag, char *byte) {
             p->cell.weight = *q;
             p[1].total += p->cell.count;
             *byte = *flag;
             p->key = probe(q, 3);
         #pragma clang loop unroll_count(4)
             while (p->key > 0) {}
         }",
    )?;
    world.set_triple("x86_64-linux-gnu")?;
    ir!(world,
        struct Cell { count: i16, weight: f64 }
        struct Node { key: i32, cell: Cell, total: i64 }
        fn probe(_: ptr, _: i16) -> i32;
        #[!tbaa]
        fn f(p: *Node, q: *f32, flag: *i8, byte: *i8) {
            p.cell.weight = fpext(*q, f64);
            p[1].total += sext(p.cell.count, i64);
            *byte = zext(trunc(#[!tbaa("_Bool"), !range(0..2), !noundef] *flag, i1), i8);
            p.key = #[cold, nounwind] @probe(#[noundef] q, #[noundef, signext] 3);
            #[!llvm.loop(mustprogress, unroll.count(4))]
            while p.key > 0 {}
        }
    );
    // Clang knows more of each field's alignment.
    let plain = |world| {
        let without_alignment = |line: String| {
            line.split(", ").filter(|it| !it.starts_with("align")).collect::<Vec<_>>().join(", ")
        };
        annotated(world, "f").into_iter().map(without_alignment).collect::<Vec<_>>()
    };
    assert_eq!(plain(world), plain(&reference));
    assert_eq!(plain(world).len(), 11);
    Ok(())
}

#[ir_test]
fn each_kind_makes_its_node(world: &IrWorld) {
    let most = 9;
    ir!(world, fn g() -> i8; fn f(p: *ptr, q: *i8, x: f32, c: i1) {
        #[!nonnull, !align(8), !dereferenceable(16), !invariant.load] *p;
        keep(1 + (#[!range(-4..-2, 0, #most)] q[1]));
        #[!nontemporal, !tbaa("p1 int", "any pointer")] *p = null;
        #[!range(0..2), !"mine"(1i8, "text", !{@g, !{}})] q[0] += 1;
        let y = #[!fpmath(2.5)] (x / x);
        #[!prof(1, 99), !unpredictable] if c { #[!callees(@g), !prof = !{"branch_weights", 7}] call(i8, q()); }
    });
    let mine = r#"!mine !{i8 1, !"text", !{ptr @g, !{}}}"#;
    let pointer = r#"!{!"p1 int", !{!"any pointer", !{!"omnipotent char", !{!"Simple C/C++ TBAA"}, i64 0}, i64 0}, i64 0}"#;
    assert_eq!(
        annotated(world, "f"),
        [
            "_ = load ptr, ptr _, align 8, !invariant.load !{}, !nonnull !{}, !dereferenceable !{i64 16}, !align !{i64 8}",
            "_ = load i8, ptr _, align 1, !range !{i8 -4, i8 -2, i8 0, i8 9}",
            "call void @keep.i8(i8 _)",
            &format!(
                "store ptr null, ptr _, align 8, !tbaa !{{{pointer}, {pointer}, i64 0}}, !nontemporal !{{i32 1}}"
            ),
            &format!("_ = load i8, ptr _, align 1, !range !{{i8 0, i8 2}}, {mine}"),
            &format!("store i8 _, ptr _, align 1, {mine}"),
            "_ = fdiv float _, _, !fpmath !{float 2.500000e+00}",
            r#"br i1 _, label _, label _, !prof !{!"branch_weights", i32 1, i32 99}, !unpredictable !{}"#,
            r#"_ = call i8 _(), !prof !{!"branch_weights", i32 7}, !callees !{ptr @g}"#,
        ]
    );
}

#[ir_test]
#[rstest]
#[case::plain("plain", 1)]
#[case::by_type("by_type", 0)]
#[case::by_field("by_field", 0)]
#[case::by_scope("by_scope", 0)]
#[case::through_char("through_char", 1)]
fn llvm_believes_what_is_said_of_aliasing(
    world: &IrWorld,
    #[case] name: &str,
    #[case] loads: usize,
) -> Result {
    ir!(world,
        struct Pair { a: i32, b: i32 }
        fn plain(p: *i32, q: *f32) -> i32 { *p = 1; *q = 2; *p }
        #[!tbaa] fn by_type(p: *i32, q: *f32) -> i32 { *p = 1; *q = 2; *p }
        #[!tbaa] fn by_field(p: *Pair, q: *Pair) -> i32 { p.a = 1; q.b = 2; p.a }
        #[!tbaa] fn through_char(p: *i32, q: *i8) -> i32 { *p = 1; *q = 2; *p }
        fn by_scope(p: *i32, q: *i32) -> i32 { *p = 1; #[!noalias("p")] *q = 2; #[!alias.scope("p")] *p }
    );
    world.run("gvn")?;
    assert_eq!(world.function(name)?.with_opcode("load").len(), loads);
    Ok(())
}

#[ir_test]
fn all_latches_of_a_loop_share_its_own_node(world: &IrWorld) {
    ir!(world, fn f(p: *i1) {
        #[!llvm.loop(vectorize.enable, vectorize.width = 4, parallel_accesses("body"))]
        loop {
            if #[!llvm.access.group("body")] *p { continue; }
            #[!llvm.loop(unroll.disable)] for i in 0..4 {}
            #[!llvm.loop(unroll.disable)] for j in 0..4 {}
        }
    });
    let text = world.to_string();
    let nodes: Vec<&str> =
        text.lines().filter_map(|line| Some(line.split_once("!llvm.loop ")?.1)).collect();
    let [first, inner, other_inner, last] = nodes[..] else { panic!("{text}") };
    assert!(first == last && inner != other_inner, "{text}");
    assert_eq!(
        annotated(world, "f")[1],
        r#"br label _, !llvm.loop distinct !{itself, !{!"llvm.loop.vectorize.enable", i1 true}, !{!"llvm.loop.vectorize.width", i32 4}, !{!"llvm.loop.parallel_accesses", distinct !{}}}"#
    );
    assert_eq!(text.matches("distinct !{}").count(), 1);
}

#[ir_test]
fn the_unroller_follows_a_hint(world: &IrWorld) -> Result {
    let f =
        ir!(world, fn f(p: *i32) { #[!llvm.loop(unroll.count(3))] for i in 0..300 { p[i] = 0; } });
    world.run("loop-unroll")?;
    assert_eq!(f.function().with_opcode("store").len(), 3);
    Ok(())
}

#[ir_test]
fn a_call_has_attributes_of_its_own(world: &IrWorld) {
    ir!(world, struct Big { cells: [9 x i8] } fn g(_: ptr, ...) -> ptr; fn f(p: ptr) {
        let r = #[nonnull, align = 8, noinline, memory(read), "key" = "value"] @g(#[byval(Big)] p, #[zeroext] 1i8);
        #[fastcc] call(void, r(#[dereferenceable(4)] p));
    });
    let calls = annotated(world, "f");
    assert_contains(
        &calls[0],
        "call nonnull align 8 ptr (ptr, ...) @g(ptr byval(%Big) _, i8 zeroext 1)",
    );
    assert_contains(&calls[0], r#"{ noinline memory(read) "key"="value" }"#);
    assert_contains(&calls[1], "call fastcc void _(ptr dereferenceable(4) _)");
}

#[ir_test]
fn a_call_that_cannot_throw_is_no_invoke(world: &IrWorld) {
    let f = ir!(world, fn g(); fn f() { try { #[nounwind] @g(); @g(); } catch (...) {} });
    let opcodes: Vec<String> =
        f.function().calls_to("g").unwrap().iter().map(Handle::opcode).collect();
    assert_eq!(opcodes, ["call", "invoke"]);
}

#[ir_test]
fn labelled_blocks_functions_and_statics_take_metadata(world: &IrWorld) {
    ir!(world,
        #[!type(0i64, "A"), !type(8i64, "B")] static TABLE: i8 = 0;
        #[!prof(10)] fn f(x: i8) {
            #[!prof(1, 2)] switch(x, 'again, 0: 'end);
            'again: { #[!llvm.loop(mustprogress)] br('again); }
            'end: { ret(); }
        }
    );
    let text = world.to_string();
    assert_eq!(text.matches(", !type !").count(), 2);
    for node in [
        r#"!{!"function_entry_count", i64 10}"#,
        r#"!{!"branch_weights", i32 1, i32 2}"#,
        "br label %again, !llvm.loop",
    ] {
        assert_contains(&text, node);
    }
}
