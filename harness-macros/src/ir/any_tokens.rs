//! The macro expands or refuses any tokens, and never panics.

use proc_macro2::{Group, TokenStream, TokenTree};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{RngSeed, TestRunner};

/// Random tokens would seldom get past the parser, so these are changed a little.
const VALID: [&str; 8] = [
    "w, #[flags(fast)] fn f(#[noalias] a: *f64, mut n: i64) -> f64 {
        let mut acc = 0.0f64;
        'rows: for i in 0..n step 2 { while a[i] < acc && !false { acc += -*a; continue 'rows; } }
        loop { n = if n > 1 { n >> 1 } else { break; }; }
        @llvm.sqrt(acc / uitofp(n, f64))
    }",
    "w, fn g(_: i8, ...) -> i8; fn f(p: ptr, x: i8) -> i8 {
        'entry: { switch(x, 'a, 1: 'b); }
        'a: { let y = invoke(@g(1), 'b, 'pad); }
        'b: { let z = phi(i8, 'entry: 0, 'a: y); ret(call.tail(i8, p(z))); }
        'pad: { let e = landingpad({ptr, i32}, cleanup, catch(null), filter()); resume(e); }
    }",
    "w, { try { throw(1i8); } catch (e: i8) { keep(e); rethrow(); } catch (...) {} cleanup { @h(); } }",
    "w, #[internal, align = 4] static G: [2 x {i8, ptr}] = [{1, @G}, zeroinitializer]; \"text\"
        #[personality(@p), \"k\" = \"v\"] fn f(v: <2 x i8>, s: {i8, [2 x f32]}) {
        shufflevector(insertelement(v, 1, 0), poison, <1, 0>); select(v < v, v, undef);
        insertvalue(s, extractvalue(s, 1, 0), 1, 1); gep.inbounds({i8, [2 x f32]}, @G, 0, 1, 1);
    }",
    "w, { let p: *[4 x i32] = alloca([4 x i32], 2, align = 8); p[0][1] -= #n; bitcast(proxy(#t), i8);
        store.atomic.release(load.volatile(i32, &p[1]), p); fence.seq_cst(); icmp.ult(#(a + b), 1);
        cmpxchg.acq_rel.monotonic(p, 1, 2); atomicrmw.add.seq_cst(p, 3); extractelement(<1, 2>, 0); }",
    "w, #[packed] struct P { a: i8, b: [2 x Q], next: *P } struct Q { x: f32 } static G: Q = Q { x: 1 };
        fn f(p: *P, r: *%R, mut q: Q) -> Q { q.x += p.next.b[1].x; r.s.0[2] = @G.x; let x = (*p).1[0].x; Q { x } }",
    "w, #[!tbaa] fn f(p: *i8) { #[!llvm.loop(unroll.count(2), parallel_accesses(\"g\"), !{\"h\"})] for i in 0..4 {
        #[!prof(1, 9)] if (#[!range(0..2), !noundef] *p) > 0 { #[!noalias(\"a\"), !\"k\" = !{1}] p[i] += 1; }
        #[cold, noundef] @g(#[nonnull, byval(i8)] p); } }",
    "w, before(x), { let p = phi(typeof(#x), #a: 1, _: n); let n = p + #y; select(true, n, p) }",
];
const EXTREMES: &str = "0 1e999 340282366920938463463374607431768211455 4294967296 i0 i8388608 1i1 \
    \"\" b\"\" 'c' r#fn é void () [] {} <> 0.5i8 1f16";

fn every_tree(tokens: TokenStream) -> Vec<TokenTree> {
    let with_inner = |tree: TokenTree| match &tree {
        TokenTree::Group(group) => [vec![tree.clone()], every_tree(group.stream())].concat(),
        _ => vec![tree],
    };
    tokens.into_iter().flat_map(with_inner).collect()
}

/// Rewrites the tree that has `position` others before it.
fn edited(
    tokens: TokenStream,
    position: &mut isize,
    edit: &dyn Fn(TokenTree) -> Vec<TokenTree>,
) -> TokenStream {
    let each = |tree| {
        *position -= 1;
        match tree {
            tree if *position == -1 => edit(tree),
            TokenTree::Group(group) => {
                vec![Group::new(group.delimiter(), edited(group.stream(), position, edit)).into()]
            }
            tree => vec![tree],
        }
    };
    tokens.into_iter().flat_map(each).collect()
}

/// Whether the macro accepts the tokens.
fn expands(tokens: TokenStream) -> bool {
    let expansion = super::expand(tokens);
    !expansion.to_string().contains("compile_error")
}

#[test]
fn changed_programs_expand_or_are_refused() {
    let programs = VALID.map(|text| text.parse::<TokenStream>().unwrap());
    programs.iter().for_each(|program| {
        assert!(expands(program.clone()), "{}", super::expand(program.clone()))
    });
    let all = programs.iter().cloned().chain([EXTREMES.parse().unwrap()]);
    let vocabulary: Vec<TokenTree> = all.flat_map(every_tree).collect();
    let edits = prop::collection::vec((any::<Index>(), any::<Index>(), 0..3usize), 1..4);
    let accepted = std::cell::Cell::new(0);
    let cases = ProptestConfig::default().cases.max(4000);
    let config = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Default::default()
    };
    let outcome = TestRunner::new(config).run(&(any::<Index>(), edits), |(program, edits)| {
        let mut tokens = program.get(&programs).clone();
        for (place, word, kind) in edits {
            let mut position = place.index(every_tree(tokens.clone()).len()) as isize;
            let word = word.get(&vocabulary);
            let replace_or_insert = |old| [word.clone(), old][..kind].to_vec();
            tokens = edited(tokens, &mut position, &replace_or_insert);
        }
        accepted.update(|so_far| so_far + u32::from(expands(tokens)));
        Ok(())
    });
    outcome.unwrap();
    assert!((cases / 100..cases / 2).contains(&accepted.get()), "{accepted:?} were accepted");
}
