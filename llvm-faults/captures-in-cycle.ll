; RUN: opt -S -passes='function-attrs' %s
;
; @outer returns its argument, by way of @inner, and yet the argument gets `captures(address_is_null)`.
; To see it: the RUN line prints that attribute on %p. By the Language Reference ("Pointer Capture"), a caller
; may then not access memory through the result.

define ptr @outer(ptr %p) {
  %r = call ptr @inner(ptr %p, ptr %p)
  ret ptr %r
}
define ptr @inner(ptr %test, ptr %keep) {
start:
  %none = icmp eq ptr %test, null
  br i1 %none, label %again, label %end
again:
  %back = call ptr @outer(ptr %test)
  br label %end
end:
  %r = phi ptr [ %keep, %start ], [ %back, %again ]
  ret ptr %r
}
