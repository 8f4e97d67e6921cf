; RUN: opt -S -passes=normalize %s
;
; The load is moved down to its use, past a store to the same address. The pass is documented to preserve
; semantics.
; To see it: `lli` exits with 0 on this file, and with 1 on what the RUN line prints.

@g = global i32 0

define i32 @main() {
  %old = load i32, ptr @g
  store i32 1, ptr @g
  ret i32 %old
}
