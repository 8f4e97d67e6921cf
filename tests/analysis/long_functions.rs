//! The text of long functions `@f`, for tests of scale and for benchmarks.

/// Loops in a row, each with some units of ten instructions. Four of those are invariant, and
/// two loads are redundant. One sum runs through them all.
pub fn loops_with_work(loops: usize, units: usize) -> String {
    let mut text = "define i64 @f(ptr %a, ptr noalias %q, i64 %n, i64 %m) {\n".to_owned();
    let mut sum = "0".to_owned();
    for each in 0..loops {
        text += &format!(
            "before{each}:
               br label %body{each}
             body{each}:
               %i{each} = phi i64 [0, %before{each}], [%next{each}, %body{each}]
               %sum{each}.0 = phi i64 [{sum}, %before{each}], [%sum{each}.{units}, %body{each}]\n"
        );
        for unit in 0..units {
            let (id, next) = (format!("{each}.{unit}"), format!("{each}.{}", unit + 1));
            text += &format!(
                "%k{id} = mul i64 %n, {}
                 %l{id} = add i64 %k{id}, %m
                 %x{id} = load i64, ptr %q
                 %s{id} = add i64 %sum{id}, %l{id}
                 %t{id} = xor i64 %s{id}, %x{id}
                 %p{id} = getelementptr inbounds i64, ptr %a, i64 %i{each}
                 store i64 %t{id}, ptr %p{id}
                 %y{id} = load i64, ptr %p{id}
                 %z{id} = load i64, ptr %q
                 %sum{next} = add i64 %y{id}, %z{id}\n",
                each * units + unit + 3
            );
        }
        sum = format!("%sum{each}.{units}");
        text += &end_of_loop(each, "i64");
    }
    text + &format!("before{loops}:\nret i64 {sum}\n}}")
}

/// Loops in a row, each of which stores a multiple of its counter.
pub fn loops_in_a_row(loops: usize) -> String {
    let one = |each| {
        format!(
            "before{each}:
               br label %body{each}
             body{each}:
               %i{each} = phi i32 [0, %before{each}], [%next{each}, %body{each}]
               %product{each} = mul i32 %i{each}, 12
               store i32 %product{each}, ptr %p\n{}",
            end_of_loop(each, "i32")
        )
    };
    let all: String = (0..loops).map(one).collect();
    format!("define void @f(ptr %p, i32 %n) {{\n{all}before{loops}:\nret void\n}}")
}

fn end_of_loop(each: usize, ty: &str) -> String {
    format!(
        "%next{each} = add {ty} %i{each}, 1
         %again{each} = icmp slt {ty} %next{each}, %n
         br i1 %again{each}, label %body{each}, label %before{}\n",
        each + 1
    )
}
