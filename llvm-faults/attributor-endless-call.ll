; RUN: opt -S -passes=attributor %s
;
; @spin is not `willreturn`, and neither function is `mustprogress`, so the call may go on for ever. It is
; deleted.
; To see it: the RUN line prints a function that only returns. By the Language Reference ("Function
; Attributes"), only `willreturn` or `mustprogress` rules out an endless call.

declare void @spin() nounwind memory(none)

define void @f() {
  call void @spin()
  ret void
}
