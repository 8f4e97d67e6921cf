; The code generators of LLVM 19 and 22 give `%kept` and `%caught` one register, and fill it
; after the call. Compiled by `llc`, at `-O0` or `-O2`, `@f` can return garbage when `@risky` throws.
define i32 @f(i1 %which, i32 %a, i32 %b) personality ptr @__gxx_personality_v0 {
entry:
  br i1 %which, label %left, label %right
left:
  invoke void @risky() to label %done unwind label %pad
right:
  invoke void @risky() to label %done unwind label %pad
done:
  %kept = phi i32 [ %a, %left ], [ %b, %right ]
  ret i32 %kept
pad:
  %caught = phi i32 [ %a, %left ], [ %b, %right ]
  %landed = landingpad { ptr, i32 } catch ptr null
  %exception = extractvalue { ptr, i32 } %landed, 0
  call ptr @__cxa_begin_catch(ptr %exception)
  call void @__cxa_end_catch()
  ret i32 %caught
}

declare void @risky()
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
