; RUN: opt -S -passes=unify-loop-exits %s
;
; The pass handles only loops that a `br` or a `callbr` leaves, and does not skip the others.
; To see it: the RUN line crashes.

declare void @work()
declare i32 @__gxx_personality_v0(...)

define void @f() personality ptr @__gxx_personality_v0 {
start:
  br label %loop
loop:
  invoke void @work() to label %loop unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
