use std::path::{Path, PathBuf};
use std::process::{Command, exit};
use std::{env, fs};

use crate::declarations::Declarations;
use crate::objects::{self, Object};
use crate::{adapters, bindings, bridge, parse};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A file of declarations, and the C++ that defines them. Paths start at the package's folder.
#[must_use = "nothing is built before `compile`"]
pub struct Cpp {
    declarations: PathBuf,
    sources: Vec<PathBuf>,
    includes: Vec<PathBuf>,
    libraries: Vec<PathBuf>,
    flags: Vec<String>,
}

/// Starts from a file of declarations. Its name, less `.rs`, is the one to give `include_cpp!`.
///
/// ```no_run
/// ir_harness_build::cpp("cpp/strides.rs").file("cpp/strides.cpp").compile();
/// ```
pub fn cpp(declarations: impl Into<PathBuf>) -> Cpp {
    Cpp {
        declarations: declarations.into(),
        sources: Vec::new(),
        includes: Vec::new(),
        libraries: Vec::new(),
        flags: Vec::new(),
    }
}

impl Cpp {
    /// Adds a source file.
    pub fn file(mut self, source: impl Into<PathBuf>) -> Cpp {
        self.sources.push(source.into());
        self
    }

    /// Adds a folder of headers. That of the declarations and LLVM's are searched anyway.
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Cpp {
        self.includes.push(folder.into());
        self
    }

    /// Adds a flag for the compiler, after LLVM's own.
    pub fn flag(mut self, flag: impl Into<String>) -> Cpp {
        self.flags.push(flag.into());
        self
    }

    /// Links a static library that your own build made, as position-independent code.
    ///
    /// ```no_run
    /// ir_harness_build::cpp("strides.rs")
    ///     .include("../include")
    ///     .library("../build/libStrides.a")
    ///     .compile();
    /// ```
    pub fn library(mut self, archive: impl Into<PathBuf>) -> Cpp {
        self.libraries.push(archive.into());
        self
    }

    /// Compiles the C++ with the flags of `llvm-config`, and writes the bindings. On an error it
    /// fails the build.
    ///
    /// Cargo runs it again when the declarations, a source, a header or a library has changed, and
    /// it then compiles only the sources that the change reaches. Only a target that has the `include_cpp!` is linked with the result.
    pub fn compile(self) {
        if let Err(error) = self.try_compile() {
            error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
            exit(0);
        }
    }

    fn try_compile(&self) -> Result {
        let (name, declarations) = self.read()?;
        let llvm = Llvm::selected()?;
        let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or("call this in a build script")?);
        let folder = out_dir.join("ir-harness").join(name);
        fs::create_dir_all(&folder)?;

        let namespace = format!("ir_harness_{name}");
        let bridge = bridge::module(&declarations, &namespace);
        let adapters = adapters::header(&declarations, &namespace, &self.declarations);
        write_if_changed(&folder.join("ir_harness_conversions.h"), adapters::CONVERSIONS)?;
        write_if_changed(&folder.join("ir_harness_adapters.h"), &adapters)?;
        write_if_changed(&folder.join("bridge.rs"), &bridge)?;

        // cxx's own build would compile its source each time, so only that source is taken.
        let of_cxx = cxx_build::bridge(folder.join("bridge.rs"));
        let sources = of_cxx.get_files().chain(self.sources.iter().map(PathBuf::as_path));
        let objects: Vec<Object> = sources.map(|source| Object::of(source, &folder)).collect();
        let mut build = cc::Build::new();
        build.cpp(true).out_dir(&folder).cargo_metadata(false);
        build.include(out_dir.join("cxxbridge/include")).include(out_dir.join("cxxbridge/crate"));
        build.include(&folder);
        build.include(self.declarations.parent().filter(|it| *it != "").unwrap_or(".".as_ref()));
        build.includes(&self.includes).warnings(false).flag("-MD");
        build.flags(llvm.flags()?).flags(&self.flags);
        objects::update(&objects, build.clone()).map_err(|_| {
            format!(
                "the C++ of `{}` did not compile\n\
                 an error at a line of that file means that the declaration does not fit the C++",
                self.declarations.display()
            )
        })?;
        build.objects(objects.iter().map(|object| &object.path)).try_compile(&namespace)?;
        self.watch_inputs(&objects, &out_dir)?;

        let own_library = folder.join(format!("lib{namespace}.a"));
        let links = [&own_library].into_iter().chain(&self.libraries).map(|path| link(path));
        let links = links.collect::<Result<String>>()?;
        let items = bindings::items(&declarations);
        Ok(fs::write(folder.join("bindings.rs"), llvm.version_check() + &links + &bridge + &items)?)
    }

    fn read(&self) -> Result<(&str, Declarations)> {
        let path = self.declarations.display();
        let name = self.declarations.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
        if syn::parse_str::<syn::Ident>(name).is_err() || !name.is_ascii() {
            Err(format!("`{path}` gives its name to a Rust module, which `{name}` cannot be"))?;
        }
        for file in [&self.declarations].into_iter().chain(&self.sources).chain(&self.libraries) {
            fs::metadata(file)
                .map_err(|error| format!("cannot read `{}`: {error}", file.display()))?;
        }
        let source = fs::read_to_string(&self.declarations)
            .map_err(|error| format!("cannot read `{path}`: {error}"))?;
        Ok((name, parse::parse(&source).map_err(|error| format!("{path}:{error}"))?))
    }

    fn watch_inputs(&self, objects: &[Object], generated: &Path) -> Result {
        let mut inputs = [std::slice::from_ref(&self.declarations), &self.libraries].concat();
        inputs.extend(objects.iter().flat_map(Object::inputs));
        inputs.sort();
        inputs.dedup();
        // Watching what this script writes would run it every time. ccache makes such paths relative.
        let generated = fs::canonicalize(generated)?;
        let is_generated = |input: &Path| {
            let folder = input.parent().and_then(|folder| fs::canonicalize(folder).ok());
            folder.is_some_and(|folder| folder.starts_with(&generated))
        };
        for input in inputs.iter().filter(|input| !is_generated(input)) {
            println!("cargo::rerun-if-changed={}", input.display());
        }
        println!("cargo::rerun-if-env-changed=CXX\ncargo::rerun-if-env-changed=CXXFLAGS");
        Ok(())
    }
}

/// A file that keeps its time does not make its includers out of date.
fn write_if_changed(path: &Path, text: &str) -> Result {
    if fs::read(path).ok().as_deref() != Some(text.as_bytes()) {
        fs::write(path, text)?;
    }
    Ok(())
}

/// Rust that links a static library. Cargo's own directive would put it in the package's library,
/// which the user ships.
fn link(archive: &Path) -> Result<String> {
    let archive = fs::canonicalize(archive)?;
    let (folder, name) = archive.parent().zip(archive.file_name()).ok_or("a library is a file")?;
    println!("cargo::rustc-link-search=native={}", folder.display());
    Ok(format!(
        "#[link(name = {:?}, kind = \"static\", modifiers = \"+verbatim\")]\nunsafe extern \"C\" {{}}\n",
        name.to_string_lossy()
    ))
}

struct Llvm {
    major: &'static str,
    config: &'static str,
}

impl Llvm {
    fn selected() -> Result<Llvm> {
        let found = option_env!("IR_HARNESS_LLVM_MAJOR").zip(option_env!("IR_HARNESS_LLVM_CONFIG"));
        let (major, config) = found.ok_or(
            "ir-harness-build needs exactly one of the features llvm18-1 to llvm22-1\n\
             llvm22-1 is the default: to choose another, also set default-features = false",
        )?;
        Ok(Llvm { major, config })
    }

    /// LLVM's headers are system headers, so that their warnings stay quiet. Exceptions stay on,
    /// as in a CMake project, so that one reaches the test as a message.
    fn flags(&self) -> Result<Vec<String>> {
        let all = self.ask("--cxxflags")?;
        let is_for_abi = |flag: &&str| {
            ["-D", "-std", "-f"].iter().any(|it| flag.starts_with(it)) && *flag != "-fno-exceptions"
        };
        let for_abi = all.split_whitespace().filter(is_for_abi).map(str::to_owned);
        Ok(for_abi.chain(["-isystem".to_owned(), self.ask("--includedir")?]).collect())
    }

    fn ask(&self, question: &str) -> Result<String> {
        let answer = Command::new(self.config).arg(question).output();
        let answer = answer.map_err(|error| format!("cannot run {}: {error}", self.config))?;
        Ok(String::from_utf8_lossy(&answer.stdout).trim().to_owned())
    }

    fn version_check(&self) -> String {
        let major = self.major;
        format!(
            "const _: () = assert!(::ir_harness::LLVM_MAJOR == {major}, \"ir-harness-build compiled \
             the C++ for LLVM {major}, and ir-harness uses another: give both the same feature\");\n"
        )
    }
}
