; RUN: opt -S -passes=infer-alignment %s
;
; The pass replaces %low by 0 and reports that all analyses are preserved, so later passes get stale ones.
; To see it: the RUN line prints `ret i64 0`, and with -debug-pass-manager no analysis is invalidated.

define i64 @f(ptr align 8 %p) {
  %address = ptrtoint ptr %p to i64
  %low = and i64 %address, 7
  ret i64 %low
}
