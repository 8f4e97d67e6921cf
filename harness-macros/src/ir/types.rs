use std::fmt;
use std::rc::Rc;

/// A type as it is written, or as far as it is inferred.
#[derive(Clone, PartialEq)]
pub enum Type {
    Void,
    Int(u32),
    Float(u32),
    /// The address space, and what indexing gives. Only the space is part of LLVM's type.
    Ptr(u32, Option<Rc<Type>>),
    Row(Row, Count, Rc<Type>),
    Struct(Rc<[Type]>),
    /// A struct that this call defines.
    Named(Rc<str>),
    Late(Rc<Late>),
    /// Stands for a type that is still to be inferred.
    Variable(usize),
}

/// A type that only the run knows, and can compare with others.
#[derive(PartialEq)]
pub enum Late {
    /// A type from Rust.
    Spliced(usize),
    /// That of a value from Rust.
    Of(usize),
    /// A struct that the world has already.
    Named(String),
    Field(Type, String),
    Element(Type),
}

impl From<Late> for Type {
    fn from(late: Late) -> Type {
        Type::Late(Rc::new(late))
    }
}

/// The types that repeat one element.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Row {
    Array,
    Vector,
    Scalable,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Count {
    Known(u64),
    Spliced(usize),
}

impl Type {
    pub const BOOL: Type = Type::Int(1);
    pub const PTR: Type = Type::Ptr(0, None);

    /// A scalar type by its name, which is also a literal's suffix.
    pub fn named(name: &str) -> Option<Type> {
        const MOST_BITS: u32 = 1 << 23;
        let (kind, bits) = name.split_at_checked(1)?;
        match (kind, bits.parse().ok()?) {
            ("i", bits @ 1..=MOST_BITS) => Some(Type::Int(bits)),
            ("f", bits @ (16 | 32 | 64 | 128)) => Some(Type::Float(bits)),
            _ => None,
        }
    }

    pub fn pointer_to(self) -> Type {
        Type::Ptr(0, Some(Rc::new(self)))
    }

    /// The type of a pointer to storage. As in C, that of an array points to its first element.
    pub fn address(&self) -> Type {
        match self {
            Type::Row(Row::Array, _, element) => Type::Ptr(0, Some(element.clone())),
            _ => self.clone().pointer_to(),
        }
    }

    pub fn array(length: usize, element: Type) -> Type {
        Type::Row(Row::Array, Count::Known(length as u64), Rc::new(element))
    }

    /// The element type of a vector, and any other type itself.
    pub fn lane(&self) -> &Type {
        match self {
            Type::Row(Row::Vector | Row::Scalable, _, lane) => lane,
            _ => self,
        }
    }

    /// `lane`, or a vector of it if this is a vector.
    pub fn with_lane(&self, lane: Type) -> Type {
        match self {
            Type::Row(row @ (Row::Vector | Row::Scalable), count, _) => {
                Type::Row(*row, *count, Rc::new(lane))
            }
            _ => lane,
        }
    }

    /// The types that LLVM's type is made of.
    pub fn parts(&self) -> &[Type] {
        match self {
            Type::Row(_, _, element) => std::slice::from_ref(element),
            Type::Struct(fields) => fields,
            _ => &[],
        }
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Type::Struct(_) | Type::Named(_) | Type::Row(Row::Array, ..))
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Type::Late(_) | Type::Variable(_))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Void => write!(formatter, "void"),
            Type::Int(bits) => write!(formatter, "i{bits}"),
            Type::Float(bits) => write!(formatter, "f{bits}"),
            Type::Ptr(0, Some(pointee)) => write!(formatter, "*{pointee}"),
            Type::Ptr(0, None) => write!(formatter, "ptr"),
            Type::Ptr(space, _) => write!(formatter, "ptr({space})"),
            Type::Row(Row::Array, count, element) => write!(formatter, "[{count} x {element}]"),
            Type::Row(Row::Vector, count, lane) => write!(formatter, "<{count} x {lane}>"),
            Type::Row(Row::Scalable, count, lane) => {
                write!(formatter, "<vscale x {count} x {lane}>")
            }
            Type::Struct(fields) => {
                let fields: Vec<String> = fields.iter().map(Type::to_string).collect();
                write!(formatter, "{{{}}}", fields.join(", "))
            }
            Type::Named(name) => write!(formatter, "{name}"),
            Type::Late(late) if let Late::Named(name) = &**late => write!(formatter, "%{name}"),
            Type::Late(_) | Type::Variable(_) => write!(formatter, "_"),
        }
    }
}

impl fmt::Display for Count {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Count::Known(count) => write!(formatter, "{count}"),
            Count::Spliced(_) => write!(formatter, "_"),
        }
    }
}
