; RUN: opt '-passes=fix-irreducible' -S %s
;
; `FixIrreduciblePass`, in the pipeline `fix-irreducible`, crashed with SIGSEGV (a bad memory access or a stack overflow)
; it was running on `@shape`

define void @shape() personality ptr @__gxx_personality_v0 {
entry:
  switch i32 0, label %half1 [
    i32 5, label %half
  ]

half:                                             ; preds = %half1, %entry
  invoke void @shape.may_throw()
          to label %half1 unwind label %lpad

half1:                                            ; preds = %half, %entry
  switch i32 0, label %done [
    i32 3, label %half
  ]

done:                                             ; preds = %half1
  ret void

lpad:                                             ; preds = %half
  %0 = landingpad { ptr, i32 }
          cleanup
  ret void
}

declare void @shape.may_throw()

declare void @__gxx_personality_v0(...)
