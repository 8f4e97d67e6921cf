; RUN: opt -S -passes=dfa-jump-threading -dfa-early-exit-heuristic=0 %s
;
; The `indirectbr` gets a copy of %dispatch as its destination, and still jumps to the address of the original.
; To see it: the RUN line prints an `indirectbr` that does not list %dispatch. By the Language Reference
; ("'indirectbr' Instruction"), that is undefined behaviour.

declare void @work()

define void @f() {
start:
  br label %jump
jump:
  indirectbr ptr blockaddress(@f, %dispatch), [label %dispatch, label %dispatch]
dispatch:
  %state = phi i32 [ 0, %jump ], [ 0, %jump ]
  call void @work()
  switch i32 %state, label %end [ i32 0, label %jump ]
end:
  ret void
}
