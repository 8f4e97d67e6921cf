; RUN: opt -S -passes=fix-irreducible %s
;
; Both edges from %twice enter the cycle at %ping, and only one of them is redirected.
; To see it: the RUN line fails in the verifier, with "PHINode should have one entry for each predecessor".

define void @f(i1 %a, i1 %b) {
start:
  br i1 %a, label %pong, label %twice
twice:
  br i1 %b, label %ping, label %ping
ping:
  %x = phi i8 [ 0, %twice ], [ 0, %twice ], [ 1, %pong ]
  br label %pong
pong:
  br label %ping
}
