; RUN: opt -S -passes=vector-combine %s
;
; The `or` is moved above the `bitcast`, and its constant is folded to a vector of the wrong length.
; To see it: the RUN line fails in the verifier, with "Both operands to a binary operator are not of the same
; type".

define <2 x i96> @f(<3 x i64> %v) {
  %wide = bitcast <3 x i64> %v to <2 x i96>
  %r = or <2 x i96> %wide, splat (i96 1)
  ret <2 x i96> %r
}
