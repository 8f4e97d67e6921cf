; RUN: opt -S -passes='instcombine' %s
; A filter that lets all exceptions pass becomes a cleanup, so a pad that never ran now does.
declare void @work()
declare i32 @__gxx_personality_v0(...)
define void @f() personality ptr @__gxx_personality_v0 {
  invoke void @work() to label %end unwind label %pad
end:
  ret void
pad:
  %e = landingpad { ptr, i32 } filter [1 x ptr] zeroinitializer
  unreachable
}
