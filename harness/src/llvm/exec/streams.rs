//! A standard output and a standard error of its own for each piece of executed code.
//!
//! The process's descriptors belong to all its threads, so they are left alone. Instead the code's
//! `stdout` and `stderr` are other variables, and each function that implies a stream is replaced.

use std::cell::{Cell, RefCell};
use std::ffi::{c_char, c_int, c_void};
use std::{io, ptr, slice};

use libc::FILE;

use super::Address;
use super::call::current_streams;

/// Of each stream.
const MAX_BYTES: usize = 256 << 20;

/// Standard output is stream 0, and standard error is stream 1.
pub struct Streams(Box<[Stream; 2]>);

struct Stream {
    /// The code's own `stdout` or `stderr`, which it may assign to.
    variable: Cell<*mut FILE>,
    file: Cell<*mut FILE>,
    bytes: RefCell<Vec<u8>>,
    has_overflowed: Cell<bool>,
}

/// glibc's `cookie_io_functions_t`.
#[repr(C)]
struct CookieFunctions {
    read: *const (),
    write: unsafe extern "C" fn(*const Stream, *const u8, usize) -> isize,
    seek: *const (),
    close: *const (),
}

unsafe extern "C" {
    static stdout: *mut FILE;
    fn fopencookie(cookie: *const c_void, mode: *const c_char, with: CookieFunctions) -> *mut FILE;
    fn __fsetlocking(file: *mut FILE, kind: c_int) -> c_int;
    // The shim has those that take `...` or a `va_list`, and only their addresses are used.
    fn irh_printf();
    fn irh_vprintf();
    fn irh_printf_chk();
    fn irh_vprintf_chk();
    fn irh_dprintf();
    fn irh_vdprintf();
}

impl Streams {
    pub fn new() -> io::Result<Streams> {
        const LOCKING_BY_CALLER: c_int = 2;
        let streams = Streams(Box::new([(); 2].map(|()| Stream {
            variable: Cell::new(ptr::null_mut()),
            file: Cell::new(ptr::null_mut()),
            bytes: RefCell::default(),
            has_overflowed: Cell::new(false),
        })));
        for stream in streams.0.iter() {
            let none = ptr::null();
            let functions = CookieFunctions { read: none, write: keep, seek: none, close: none };
            // SAFETY: the stream is boxed, and outlives its file. With no lock, a crash inside
            // `printf` leaves none held.
            unsafe {
                let file = fopencookie(ptr::from_ref(stream).cast(), c"w".as_ptr(), functions);
                if file.is_null() {
                    return Err(io::Error::last_os_error());
                }
                libc::setvbuf(file, ptr::null_mut(), libc::_IONBF, 0);
                __fsetlocking(file, LOCKING_BY_CALLER);
                stream.file.set(file);
                stream.variable.set(file);
            }
        }
        Ok(streams)
    }

    pub fn contents(&self, stream: usize) -> Vec<u8> {
        self.0[stream].bytes.borrow().clone()
    }

    pub fn have_overflowed(&self) -> bool {
        self.0[0].has_overflowed.get() || self.0[1].has_overflowed.get()
    }

    pub fn clear(&self) {
        for stream in self.0.iter() {
            stream.bytes.borrow_mut().clear();
            stream.has_overflowed.set(false);
        }
    }

    /// What takes the place of a symbol of the C library.
    pub fn stand_in(&self, name: &str) -> Option<Address> {
        let address = match name {
            "stdout" => self.0[0].variable.as_ptr() as *const (),
            "stderr" => self.0[1].variable.as_ptr() as *const (),
            "printf" => irh_printf as *const (),
            "vprintf" => irh_vprintf as *const (),
            "__printf_chk" => irh_printf_chk as *const (),
            "__vprintf_chk" => irh_vprintf_chk as *const (),
            "dprintf" => irh_dprintf as *const (),
            "vdprintf" => irh_vdprintf as *const (),
            "puts" => puts as *const (),
            "putchar" | "putchar_unlocked" => putchar as *const (),
            "write" => write as *const (),
            "writev" => writev as *const (),
            "perror" => perror as *const (),
            "fdopen" => fdopen as *const (),
            "fileno" | "fileno_unlocked" => fileno as *const (),
            "fclose" => fclose as *const (),
            "setvbuf" => setvbuf as *const (),
            "setbuf" => setbuf as *const (),
            "setlinebuf" => setlinebuf as *const (),
            _ => return None,
        };
        Some(Address(address as usize))
    }
}

impl Drop for Streams {
    fn drop(&mut self) {
        for file in self.0.iter().map(|stream| stream.file.get()).filter(|file| !file.is_null()) {
            // SAFETY: the file is ours, and the code cannot close it.
            unsafe { libc::fclose(file) };
        }
    }
}

unsafe extern "C" fn keep(stream: *const Stream, bytes: *const u8, size: usize) -> isize {
    // SAFETY: the cookie is a live stream.
    let stream = unsafe { &*stream };
    if stream.bytes.borrow().len().saturating_add(size) > MAX_BYTES {
        stream.has_overflowed.set(true);
    } else if size > 0 {
        // SAFETY: the code's pointer is trusted as the code is. It is read before the list is
        // borrowed, since a crash would not give that back.
        unsafe {
            bytes.read_volatile();
            bytes.add(size - 1).read_volatile();
            stream.bytes.borrow_mut().extend_from_slice(slice::from_raw_parts(bytes, size));
        }
    }
    size as isize
}

/// The running code's file for a descriptor, or null if that is not captured.
#[unsafe(no_mangle)]
extern "C" fn irh_captured_file(descriptor: c_int) -> *mut FILE {
    let stream = current_streams().and_then(|it| it.0.get((descriptor as usize).checked_sub(1)?));
    stream.map_or(ptr::null_mut(), |stream| stream.file.get())
}

/// The running code's `stdout`. The test itself may call a function whose address it was given.
#[unsafe(no_mangle)]
extern "C" fn irh_standard_output() -> *mut FILE {
    // SAFETY: the C library sets it before `main`.
    current_streams().map_or_else(|| unsafe { stdout }, |streams| streams.0[0].variable.get())
}

fn descriptor_of(file: *mut FILE) -> Option<c_int> {
    [1, 2].into_iter().find(|&descriptor| !file.is_null() && irh_captured_file(descriptor) == file)
}

macro_rules! stand_ins {
    ($(fn $name:ident($($parameter:ident: $ty:ty),*) -> $result:ty $body:block)*) => {$(
        unsafe extern "C" fn $name($($parameter: $ty),*) -> $result {
            // SAFETY: the code passes what the C library's function of this name takes.
            unsafe { $body }
        }
    )*};
}

// A captured stream stays open and has no buffer, so its contents are always whole and in order.
stand_ins! {
    fn puts(text: *const c_char) -> c_int {
        libc::fprintf(irh_standard_output(), c"%.*s\n".as_ptr(), libc::strlen(text) as c_int, text)
    }
    fn putchar(character: c_int) -> c_int {
        libc::fputc(character, irh_standard_output())
    }
    fn write(descriptor: c_int, bytes: *const c_void, size: usize) -> isize {
        match irh_captured_file(descriptor) {
            file if file.is_null() => libc::write(descriptor, bytes, size),
            file => libc::fwrite(bytes, 1, size, file) as isize,
        }
    }
    fn writev(descriptor: c_int, parts: *const libc::iovec, count: c_int) -> isize {
        if irh_captured_file(descriptor).is_null() || count < 0 {
            return libc::writev(descriptor, parts, count);
        }
        let parts = (0..count as usize).map(|index| parts.add(index).read());
        parts.map(|part| write(descriptor, part.iov_base, part.iov_len)).sum()
    }
    fn perror(prefix: *const c_char) -> () {
        match current_streams().map(|streams| streams.0[1].variable.get()) {
            None => libc::perror(prefix),
            Some(file) if prefix.is_null() || *prefix == 0 => {
                libc::fprintf(file, c"%m\n".as_ptr());
            }
            Some(file) => _ = libc::fprintf(file, c"%s: %m\n".as_ptr(), prefix),
        }
    }
    fn fdopen(descriptor: c_int, mode: *const c_char) -> *mut FILE {
        match irh_captured_file(descriptor) {
            file if file.is_null() => libc::fdopen(descriptor, mode),
            file => file,
        }
    }
    fn fileno(file: *mut FILE) -> c_int {
        descriptor_of(file).unwrap_or_else(|| libc::fileno(file))
    }
    fn fclose(file: *mut FILE) -> c_int {
        if descriptor_of(file).is_some() { 0 } else { libc::fclose(file) }
    }
    fn setvbuf(file: *mut FILE, buffer: *mut c_char, mode: c_int, size: usize) -> c_int {
        if descriptor_of(file).is_some() { 0 } else { libc::setvbuf(file, buffer, mode, size) }
    }
    fn setbuf(file: *mut FILE, buffer: *mut c_char) -> c_int {
        let mode = if buffer.is_null() { libc::_IONBF } else { libc::_IOFBF };
        setvbuf(file, buffer, mode, libc::BUFSIZ as usize)
    }
    fn setlinebuf(file: *mut FILE) -> c_int {
        setvbuf(file, ptr::null_mut(), libc::_IOLBF, 0)
    }
}
