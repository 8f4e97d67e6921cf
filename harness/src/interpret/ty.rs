use std::fmt;
use std::rc::Rc;

use super::Format;

/// A type with its layout. Types of two programs are equal if they have the same structure.
pub type Type = Rc<Layout>;

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Layout {
    pub kind: Kind,
    /// The bytes that a store writes.
    pub size: u64,
    /// The distance between elements of an array.
    pub stride: u64,
    pub alignment: u64,
    /// Whether its size was multiplied by `vscale`.
    pub is_scalable: bool,
    /// How many scalars a value holds.
    pub scalars: u64,
    /// The name of a type in it that has no model.
    pub unmodelled: Option<Rc<str>>,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Kind {
    /// `void`, `token`, `metadata`, and a type that has no model.
    Void,
    Int(u32),
    Float(Format),
    Pointer {
        space: u32,
        width: u32,
        index_width: u32,
    },
    /// The length of a scalable vector is already multiplied by `vscale`.
    Vector(Type, u64),
    Array(Type, u64),
    /// Each field with its offset.
    Struct(Box<[(Type, u64)]>),
}

impl Layout {
    /// An integer type with no padding, for the interpreter's own accesses.
    pub fn int(width: u32) -> Type {
        Layout::scalar(Kind::Int(width), width)
    }

    pub fn float(format: Format) -> Type {
        Layout::scalar(Kind::Float(format), format.width())
    }

    fn scalar(kind: Kind, width: u32) -> Type {
        let size = width.div_ceil(8).into();
        Rc::new(Layout {
            kind,
            size,
            stride: size,
            alignment: 1,
            is_scalable: false,
            scalars: 1,
            unmodelled: None,
        })
    }

    /// The bits of a scalar or a vector. Zero for other types.
    pub fn width(&self) -> u32 {
        match &self.kind {
            Kind::Int(width) | Kind::Pointer { width, .. } => *width,
            Kind::Float(format) => format.width(),
            Kind::Vector(lane, count) => lane.width().saturating_mul(*count as u32),
            _ => 0,
        }
    }

    /// The element type of a vector, or the type itself.
    pub fn lane(&self) -> &Layout {
        if let Kind::Vector(lane, _) = &self.kind { lane } else { self }
    }

    /// Of a float, or a vector of them.
    pub fn format(&self) -> Option<Format> {
        if let Kind::Float(format) = self.lane().kind { Some(format) } else { None }
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.kind, Kind::Pointer { .. })
    }

    pub fn is_vector(&self) -> bool {
        matches!(self.kind, Kind::Vector(..))
    }

    /// How many elements or fields it has, if its values are lists.
    pub fn part_count(&self) -> Option<usize> {
        match &self.kind {
            Kind::Vector(_, count) | Kind::Array(_, count) => Some(*count as usize),
            Kind::Struct(fields) => Some(fields.len()),
            _ => None,
        }
    }

    /// The type and the offset of an element or a field.
    pub fn part(&self, index: usize) -> (&Type, u64) {
        match &self.kind {
            Kind::Vector(lane, _) => (lane, index as u64 * lane.size),
            Kind::Array(element, _) => (element, index as u64 * element.stride),
            Kind::Struct(fields) => (&fields[index].0, fields[index].1),
            _ => panic!("`{self}` has no parts"),
        }
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.kind {
            Kind::Void => formatter.write_str(self.unmodelled.as_deref().unwrap_or("void")),
            Kind::Int(width) => write!(formatter, "i{width}"),
            Kind::Float(format) => write!(formatter, "{format}"),
            Kind::Pointer { space: 0, .. } => formatter.write_str("ptr"),
            Kind::Pointer { space, .. } => write!(formatter, "ptr addrspace({space})"),
            Kind::Vector(lane, count) => write!(formatter, "<{count} x {lane}>"),
            Kind::Array(element, count) => write!(formatter, "[{count} x {element}]"),
            Kind::Struct(fields) => {
                let fields: Vec<String> = fields.iter().map(|(ty, _)| ty.to_string()).collect();
                write!(formatter, "{{ {} }}", fields.join(", "))
            }
        }
    }
}
