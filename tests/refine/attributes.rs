use super::*;

const DECLARATIONS: &str = "declare void @g(ptr)  @kept = global ptr null";

#[rstest]
#[case("nounwind", "call void @g(ptr null)", "nounwind")]
#[case("willreturn", "call void @g(ptr null)", "willreturn")]
#[case("nofree", "call void @g(ptr %p)", "free memory")]
#[case("nosync", "call void @g(ptr %p)", "synchronise")]
#[case("noreturn", "", "noreturn")]
#[case("memory(argmem: readwrite)", "call void @g(ptr null)", "an attribute rules that out")]
#[case("memory(read)", "store i8 0, ptr %p", "`memory` attribute")]
fn a_function_attribute_must_hold(
    #[case] attribute: &str,
    #[case] body: &str,
    #[case] expected: &str,
) {
    let function = |attribute| format!("void @(ptr %p) {attribute} {{ {body}  ret void }}");
    fails(DECLARATIONS, &function(""), &function(attribute), expected);
}

#[rstest]
#[case("readonly", "store i8 0, ptr %p", "`readonly`")]
#[case("readonly", "call void @g(ptr %p)", "write through its argument")]
#[case("nocapture", "store ptr %p, ptr @kept", "not to capture")]
#[case("nocapture", "call void @g(ptr %p)", "capture its argument")]
#[case("noalias", "store i8 0, ptr %p  store i8 1, ptr %q", "`noalias`")]
#[case("nonnull", "store ptr %p, ptr %q", "%p = ptr null")]
#[case("noundef", "", "%p = ptr poison")]
#[case("dereferenceable(2)", "store i8 0, ptr %p", "dereferenceable")]
fn a_parameter_attribute_must_hold(
    #[case] attribute: &str,
    #[case] body: &str,
    #[case] expected: &str,
) {
    let function = |attribute| format!("void @(ptr {attribute} %p, ptr %q) {{ {body}  ret void }}");
    fails(DECLARATIONS, &function(""), &function(attribute), expected);
}

#[test]
fn attributes_that_hold_may_be_added() {
    let body = "{ %v = load i8, ptr %p  ret i8 %v }";
    let promising = "ptr nocapture noundef nonnull readonly dereferenceable(1) %p";
    let after = format!("i8 @({promising}) nounwind willreturn nofree memory(argmem: read) {body}");
    refines("", &format!("i8 @(ptr %p) {body}"), &after);
}
