; The real opt would fail too, but only because it does not know the pass.
; RUN: not env FOLDER=%S/Inputs %itself | FileCheck %s
; CHECK-COUNT-2: this names a Rust pass, but needs the real `opt`
; CHECK: 0 passed; 2 failed
