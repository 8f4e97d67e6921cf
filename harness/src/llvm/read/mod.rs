//! Reading all that decides what IR means: layouts, constants, flags, attributes and metadata.

mod attribute;
mod constant;
mod layout;
mod operator;

pub use self::attribute::{Attr, AttrIndex, MetadataNode};
pub use self::constant::ConstantKind;
