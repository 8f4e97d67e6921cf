use ir_harness::prelude::*;

#[ir_test]
fn a_diamond_with_a_dead_block(world: &IrWorld) {
    let f = ir!(world, fn f(c: i1, n: i8) {
        'entry: { let first = n + 1; let second = n + 2; br(c, 'left, 'right); }
        'left: { let inside = n + 3; br('join); }
        'right: { br('join); }
        'dead: { br('join); }
        'join: { let last = n + 4; ret(); }
    });
    let (tree, post) = (world.dominators(f), world.post_dominators(f));
    assert!(tree.dominates(f.entry, f.join) && !tree.dominates(f.left, f.join));
    assert!(tree.dominates(f.first, f.second) && !tree.dominates(f.second, f.first));
    assert!(tree.dominates(f.entry, f.first) && !tree.dominates(f.first, f.entry));
    assert!(tree.dominates(f.first, f.first) && !tree.strictly_dominates(f.first, f.first));
    assert_eq!([f.entry, f.join, f.dead].map(|it| tree.immediate(it)), [None, Some(f.entry), None]);
    assert_eq!(tree.children(f.entry), [f.left, f.right, f.join]);
    assert_eq!(tree.nearest_common(f.left, f.right), Some(f.entry));
    assert_eq!(tree.nearest_common(f.left, f.dead), None);
    assert!(tree.is_reachable(f.inside) && !tree.is_reachable(f.dead));

    assert!(post.dominates(f.last, f.inside) && !post.dominates(f.inside, f.first));
    assert!(post.dominates(f.second, f.first) && !post.dominates(f.first, f.second));
    assert_eq!(post.immediate(f.entry), Some(f.join));
    assert_ir_snapshot!(format!("{tree}{post}"));
}

#[ir_test]
fn two_returns_have_no_common_post_dominator(world: &IrWorld) {
    let f = ir!(world, fn f(c: i1) { br(c, 'a, 'b); 'a: { ret(); } 'b: { ret(); } });
    let post = world.post_dominators(f);
    assert_eq!([post.nearest_common(f.a, f.b), post.immediate(f.entry)], [None; 2]);
}
