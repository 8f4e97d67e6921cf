//! Reads a script from the text that the macro wrote.
//!
//! That text looks like a Rust expression, but a string is `"LENGTH"BYTES`. Were the script a
//! constant, the compiler would check and evaluate it again after most edits of the test file.

use std::sync::OnceLock;

pub(super) use ir_harness_macros::Decode;

use super::{Flags, Linkage, Opcode, Ordering, Predicate, Script, Site, Tail};

/// The script of one `ir!` call, which is decoded when the call first runs.
pub struct LazyScript {
    text: &'static str,
    script: OnceLock<Script>,
}

impl LazyScript {
    /// `text` is from the macro of this very version, so a mistake in it is a bug, and panics.
    pub const fn new(text: &'static str) -> LazyScript {
        LazyScript { text, script: OnceLock::new() }
    }

    pub(super) fn get(&self) -> &Script {
        self.script.get_or_init(|| Script::decode(&mut Tokens { text: self.text, position: 0 }))
    }
}

pub(super) trait Decode {
    fn decode(tokens: &mut Tokens) -> Self;
}

pub(super) struct Tokens {
    text: &'static str,
    position: usize,
}

impl Tokens {
    /// The types say how many parts follow, so of all punctuation only a list's brackets matter.
    fn peek(&mut self) -> u8 {
        let bytes = self.text.as_bytes();
        while let b' ' | b',' | b'(' | b')' | b'{' | b'}' = bytes[self.position] {
            self.position += 1;
        }
        bytes[self.position]
    }

    fn eat(&mut self, mark: u8) -> bool {
        let is_next = self.peek() == mark;
        self.position += usize::from(is_next);
        is_next
    }

    /// A number, a name, or the last name of a path.
    pub fn word(&mut self) -> &'static str {
        self.peek();
        let (bytes, mut start) = (self.text.as_bytes(), self.position);
        loop {
            match bytes[self.position] {
                b' ' | b',' | b'(' | b')' | b']' | b'"' => return &self.text[start..self.position],
                b':' => start = self.position + 1,
                _ => {}
            }
            self.position += 1;
        }
    }

    /// The name of a struct or of its next field.
    pub fn expect(&mut self, name: &str) {
        let word = self.word();
        if word != name {
            self.refuse(word, name)
        }
    }

    pub fn refuse(&self, found: &str, expected: &str) -> ! {
        let position = self.position;
        unreachable!("`ir!` wrote `{found}` for `{expected}`, at byte {position} of {}", self.text)
    }
}

impl Decode for &'static str {
    fn decode(tokens: &mut Tokens) -> Self {
        assert!(tokens.eat(b'"'), "a string starts with its length");
        let length = usize::decode(tokens);
        tokens.position += 1 + length;
        &tokens.text[tokens.position - length..tokens.position]
    }
}

// What these leak belongs to a static.
impl<T: Decode> Decode for &'static T {
    fn decode(tokens: &mut Tokens) -> Self {
        Box::leak(Box::new(T::decode(tokens)))
    }
}

impl<T: Decode> Decode for &'static [T] {
    fn decode(tokens: &mut Tokens) -> Self {
        assert!(tokens.eat(b'['), "a list starts with a bracket");
        let mut items = Vec::new();
        while !tokens.eat(b']') {
            items.push(T::decode(tokens));
        }
        items.leak()
    }
}

impl<T: Decode> Decode for &'static [T; 3] {
    fn decode(tokens: &mut Tokens) -> Self {
        <&[T]>::decode(tokens).try_into().expect("the list has three items")
    }
}

impl<T: Decode> Decode for Option<T> {
    fn decode(tokens: &mut Tokens) -> Self {
        match tokens.word() {
            "None" => None,
            "Some" => Some(T::decode(tokens)),
            other => tokens.refuse(other, "Option"),
        }
    }
}

impl<A: Decode, B: Decode> Decode for (A, B) {
    fn decode(tokens: &mut Tokens) -> Self {
        (A::decode(tokens), B::decode(tokens))
    }
}

impl<A: Decode, B: Decode, C: Decode> Decode for (A, B, C) {
    fn decode(tokens: &mut Tokens) -> Self {
        (A::decode(tokens), B::decode(tokens), C::decode(tokens))
    }
}

impl Decode for Site {
    fn decode(tokens: &mut Tokens) -> Self {
        match tokens.word() {
            "Function" => Site::Function,
            "Result" => Site::Result,
            "Parameter" => Site::Parameter(u32::decode(tokens)),
            other => tokens.refuse(other, "Site"),
        }
    }
}

macro_rules! decode_by_parsing {
    ($($ty:ident)*) => {$(
        impl Decode for $ty {
            fn decode(tokens: &mut Tokens) -> Self {
                let word = tokens.word();
                word.parse().unwrap_or_else(|_| tokens.refuse(word, stringify!($ty)))
            }
        }
    )*};
}

decode_by_parsing!(bool u8 u32 u64 usize i128 f64);

macro_rules! decode_by_name {
    ($($ty:ident: $($name:ident)*;)*) => {$(
        impl Decode for $ty {
            fn decode(tokens: &mut Tokens) -> Self {
                match tokens.word() {
                    $(stringify!($name) => $ty::$name,)*
                    other => tokens.refuse(other, stringify!($ty)),
                }
            }
        }
    )*};
}

decode_by_name! {
    Opcode: LLVMAdd LLVMSub LLVMMul LLVMShl LLVMUDiv LLVMSDiv LLVMLShr LLVMAShr LLVMURem LLVMSRem
        LLVMAnd LLVMOr LLVMXor LLVMFAdd LLVMFSub LLVMFMul LLVMFDiv LLVMFRem LLVMTrunc LLVMZExt
        LLVMSExt LLVMFPTrunc LLVMFPExt LLVMFPToUI LLVMFPToSI LLVMUIToFP LLVMSIToFP LLVMPtrToInt
        LLVMIntToPtr LLVMBitCast LLVMAddrSpaceCast;
    Predicate: Eq Ne Ugt Uge Ult Ule Sgt Sge Slt Sle FFalse FOeq FOgt FOge FOlt FOle FOne FOrd FUno
        FUeq FUgt FUge FUlt FUle FUne FTrue;
    Flags: REASSOC NNAN NINF NSZ ARCP CONTRACT AFN FAST NSW NUW EXACT DISJOINT NNEG SAMESIGN
        INBOUNDS NUSW VOLATILE WEAK;
    Ordering: LLVMAtomicOrderingUnordered LLVMAtomicOrderingMonotonic LLVMAtomicOrderingAcquire
        LLVMAtomicOrderingRelease LLVMAtomicOrderingAcquireRelease
        LLVMAtomicOrderingSequentiallyConsistent;
    Tail: LLVMTailCallKindTail LLVMTailCallKindMustTail LLVMTailCallKindNoTail;
    Linkage: LLVMExternalLinkage LLVMInternalLinkage LLVMPrivateLinkage LLVMWeakAnyLinkage
        LLVMWeakODRLinkage LLVMLinkOnceAnyLinkage LLVMLinkOnceODRLinkage
        LLVMAvailableExternallyLinkage LLVMExternalWeakLinkage LLVMCommonLinkage
        LLVMAppendingLinkage;
}
