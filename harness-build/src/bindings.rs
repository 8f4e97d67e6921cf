//! The safe Rust that a test calls. The checks themselves are in `ir-harness`.

use crate::declarations::*;

const SUPPORT: &str = "::ir_harness::__support::cpp";

pub fn items(declarations: &Declarations) -> String {
    let functions_of = |class| -> String {
        let all = declarations.functions.iter().enumerate();
        let own = all.filter(|(_, function)| function.role.class() == class);
        own.map(|(index, function)| declarations.wrapper(function, index)).collect()
    };
    let mut text = functions_of(None);
    for (index, Class { name, .. }) in declarations.classes.iter().enumerate() {
        text += &format!(
            "/// An object of the C++ class, which the world owns.\n\
             #[derive(Clone, Copy)]\n\
             pub struct {name}<'w>({SUPPORT}::Object<'w>);\n\
             impl<'w> {name}<'w> {{\n\
             /// Whether its function is unchanged, or has only been appended to.\n\
             pub fn is_current(self) -> bool {{ self.0.is_current() }}\n\
             {}}}\n",
            functions_of(Some(index))
        );
    }
    text
}

impl Declarations {
    fn wrapper(&self, function: &Function, index: usize) -> String {
        let (mut parameters, mut arguments, entry);
        if let Role::Method(_) = function.role {
            (parameters, arguments) = ("self".to_owned(), "self.0.address, ".to_owned());
            entry = "self.0.call(".to_owned();
        } else {
            parameters = "_world: &'w ::ir_harness::IrWorld, \
                          _function: impl ::ir_harness::world::AsFunction"
                .to_owned();
            (arguments, entry) = (String::new(), format!("{SUPPORT}::call(_world, &_function, "));
        }
        for parameter in &function.parameters {
            match parameter {
                Parameter::Stream => {}
                Parameter::Lent(lent) => {
                    arguments += &format!("_call.raw.{}() as usize, ", lent.getter);
                }
                Parameter::Given { name, ty } => {
                    parameters += &format!(", {name}: {}", self.parameter_type(ty));
                    arguments += &format!("{}, ", argument(name, ty));
                }
            }
        }
        let (name, call) = (&function.name, format!("ffi::adapter{index}({arguments})"));
        let (result_type, result) = match &function.result {
            Some(ty) => (self.result_type(ty), self.adopted(ty)),
            None => ("()".to_owned(), "Ok(result)".to_owned()),
        };
        let (lifetime, full_name) = match function.role.class() {
            Some(class) => ("", format!("{}::{name}", self.classes[class].name)),
            None => ("<'w>", name.clone()),
        };
        format!(
            "/// Calls the C++.\n\
             #[track_caller]\n\
             pub fn {name}{lifetime}({parameters}) -> {result_type} {{\n\
             {entry}{full_name:?}, |_call| {{\n\
             let result = {call}.map_err(|exception| _call.threw(exception))?;\n{result}\n}})\n}}\n"
        )
    }

    fn parameter_type(&self, Type { count, element }: &Type) -> String {
        let bound = match element {
            Element::Value(_) => Some("::ir_harness::world::AsValue"),
            Element::Expr(_) => Some("::ir_harness::analysis::IntoExpr<'w>"),
            _ => None,
        };
        let one = bound.map_or_else(|| self.rust_type(element), |bound| format!("impl {bound}"));
        match (count, element, bound) {
            (_, Element::Text, _) => "&str".to_owned(),
            (Count::One, ..) => one,
            // With `impl`, a plain `None` would have no type.
            (Count::Optional, Element::Value(_), Some(bound)) => format!("Option<&dyn {bound}>"),
            (Count::Optional, ..) => format!("Option<{}>", self.rust_type(element)),
            (Count::List, ..) => format!("impl IntoIterator<Item = {one}>"),
        }
    }

    fn result_type(&self, Type { count, element }: &Type) -> String {
        let one = self.rust_type(element);
        match count {
            Count::One => one,
            Count::Optional => format!("Option<{one}>"),
            Count::List => format!("Vec<{one}>"),
        }
    }

    fn rust_type(&self, element: &Element) -> String {
        match element {
            Element::Number(number) => number.rust.to_owned(),
            Element::Text => "String".to_owned(),
            Element::Value(_) => "::ir_harness::world::ValueHandle<'w>".to_owned(),
            Element::Expr(_) => "::ir_harness::analysis::Expr<'w>".to_owned(),
            Element::Loop => "::ir_harness::analysis::Loop<'w>".to_owned(),
            Element::Object(class) => format!("{}<'w>", self.classes[*class].name),
        }
    }

    /// An expression that makes the wrapper's result of the adapter's, which is named `result`.
    fn adopted(&self, Type { count, element }: &Type) -> String {
        let (one, class) = match element {
            Element::Number(_) if *count == Count::One => return "Ok(result)".to_owned(),
            Element::Number(number) => ("Some(result)".to_owned(), number.rust),
            Element::Text => ("(!result.is_null).then_some(result.text)".to_owned(), "String"),
            Element::Value(class) => {
                let adopted = format!(
                    "_call.adopt_value(\n\
                     // SAFETY: the C++ compiler has checked the pointer's type.\n\
                     unsafe {{ {SUPPORT}::RawValue::new(result as _) }})"
                );
                (adopted, class.as_str())
            }
            Element::Expr(class) => ("_call.adopt_expr(result)?".to_owned(), class.as_str()),
            Element::Loop => ("_call.adopt_loop(result)?".to_owned(), "Loop"),
            Element::Object(class) => {
                let name = self.classes[*class].name.as_str();
                let arguments = format!("{name:?}, result.as_ptr() as usize, Box::new(result)");
                (format!("_call.adopt_object({arguments}).map({name})"), name)
            }
        };
        match (count, element) {
            (Count::One, _) => format!("_call.required({one}, {class:?})"),
            (Count::Optional, Element::Object(_)) => format!("Ok({one})"),
            (Count::Optional, _) => {
                format!("result.into_iter().next().map_or(Ok(None), |result| Ok({one}))")
            }
            (Count::List, _) => format!(
                "result.into_iter().map(|result| _call.required_in_list({one}, {class:?})).collect()"
            ),
        }
    }
}

/// An expression that makes the adapter's argument of the wrapper's parameter `name`.
fn argument(name: &str, Type { count, element }: &Type) -> String {
    let class = |class| format!("{SUPPORT}::Class({class:?}, ffi::is_{class})");
    let lent = match element {
        Element::Number(_) | Element::Text if *count == Count::One => return name.to_owned(),
        Element::Number(_) | Element::Text => format!("Ok({name})"),
        Element::Value(of) if *count == Count::Optional => {
            format!("_call.lend_value({name}, {})", class(of))
        }
        Element::Value(of) => format!("_call.lend_value(&{name}, {})", class(of)),
        Element::Expr(of) => format!("_call.lend_expr(&{name}, {})", class(of)),
        Element::Loop => format!("_call.lend_loop({name})"),
        Element::Object(_) => format!("_call.lend_object({name}.0)"),
    };
    match count {
        Count::One => format!("{lent}?"),
        Count::Optional => format!("{name}.map_or(Ok(0), |{name}| {lent})?"),
        Count::List => format!(
            "&{name}.into_iter().map(|{name}| {lent}).collect::<::ir_harness::Result<Vec<_>>>()?"
        ),
    }
}
