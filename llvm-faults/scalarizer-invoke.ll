; RUN: opt -S -passes=scalarizer %s
;
; The lanes of the result are extracted right after the `invoke`, which ends its block.
; To see it: the RUN line fails in the verifier, with "does not have terminator".

declare <2 x i32> @make()
declare i32 @__gxx_personality_v0(...)

define <2 x i32> @f() personality ptr @__gxx_personality_v0 {
start:
  %v = invoke <2 x i32> @make() to label %made unwind label %pad
made:
  %r = add <2 x i32> %v, %v
  ret <2 x i32> %r
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
