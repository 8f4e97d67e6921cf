//! What a process is doing, in memory that its supervisor can read while it runs and after it dies.

use std::cell::{Cell, OnceCell};
use std::ops::Deref;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr, AtomicU8, AtomicU64, AtomicUsize};
use std::{fmt, io};

/// All zeros is a valid and empty record. A worker may have written anything over it.
#[repr(C)]
pub struct Record {
    /// Changes whenever the time of the whole test, or of one case, starts anew.
    pub test_serial: AtomicU64,
    /// The same for a run of a pass or an execution.
    pub step_serial: AtomicU64,
    /// How many runs and executions are in progress.
    pub steps: AtomicU64,
    /// In nanoseconds. Zero is the default, and `u64::MAX` is none.
    pub time_limit: AtomicU64,
    /// In bytes. Zero is the default.
    pub memory_limit: AtomicU64,
    /// The case that is running.
    pub case: AtomicU64,
    /// The thread that last entered guarded code.
    pub thread: AtomicI32,
    /// The signal of the last crash, until the process has shown that it can go on.
    pub signal: AtomicI32,
    pub has_crashed: AtomicBool,
    /// The pipeline, the pass or the code that runs, or that ran last.
    pub subject: Text<512>,
    /// The pass of that pipeline.
    pub pass: Text<256>,
    pub function: Text<512>,
    /// A line for each flag that was set when its plugin was loaded.
    pub plugin_options: Text<2048>,
    /// A line for each frame of the last crash: the offset in a file, and that file.
    pub frames: Text<8192>,
}

/// Text that can be written in a signal handler. What does not fit is left out.
#[repr(C)]
pub(crate) struct Text<const SIZE: usize> {
    length: AtomicUsize,
    bytes: [AtomicU8; SIZE],
}

static OF_THIS_WORKER: AtomicPtr<Record> = AtomicPtr::new(ptr::null_mut());

/// The record of a thread in a process that is no worker.
struct PrivateRecord(NonNull<Record>);

thread_local! {
    static PRIVATE: OnceCell<PrivateRecord> = const { OnceCell::new() };
    /// A signal handler reads this one, since the first use of `PRIVATE` allocates.
    static PRIVATE_ADDRESS: Cell<*const Record> = const { Cell::new(ptr::null()) };
}

impl Drop for PrivateRecord {
    fn drop(&mut self) {
        // SAFETY: the record came from a box. `exit` drops it in the middle of a step, and then
        // its report still needs it.
        unsafe {
            if self.0.as_ref().steps.load(Relaxed) == 0 {
                PRIVATE_ADDRESS.set(ptr::null());
                drop(Box::from_raw(self.0.as_ptr()));
            }
        }
    }
}

impl Record {
    /// The record that this process shares with its supervisor, if it is a worker.
    #[inline]
    pub fn of_this_worker() -> Option<&'static Record> {
        // SAFETY: a worker never unmaps its record.
        unsafe { OF_THIS_WORKER.load(Relaxed).as_ref() }
    }

    /// Lends the worker's record, or else this thread's own.
    pub fn with<T>(then: impl FnOnce(&Record) -> T) -> T {
        // SAFETY: all zeros is a record.
        let new = || unsafe { Box::<Record>::new_zeroed().assume_init() };
        if Record::existing().is_none() {
            let own = || PrivateRecord(NonNull::from(Box::leak(new())));
            let _ = PRIVATE.try_with(|cell| PRIVATE_ADDRESS.set(cell.get_or_init(own).0.as_ptr()));
        }
        match Record::existing() {
            Some(record) => then(record),
            // The thread is ending.
            None => then(&new()),
        }
    }

    /// Does not allocate. The result must not outlive the thread.
    #[inline]
    pub(super) fn existing() -> Option<&'static Record> {
        // SAFETY: the address is withdrawn before the record is freed.
        Record::of_this_worker().or_else(|| unsafe { PRIVATE_ADDRESS.get().as_ref() })
    }
}

/// A record that child processes share with this one.
pub struct SharedRecord(NonNull<Record>);

// SAFETY: a record is all atomics.
unsafe impl Send for SharedRecord {}

impl SharedRecord {
    pub fn new() -> io::Result<SharedRecord> {
        let (access, sharing) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
        // SAFETY: this maps new memory, which starts as zeros.
        match unsafe { libc::mmap(ptr::null_mut(), size_of::<Record>(), access, sharing, -1, 0) } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            address => Ok(SharedRecord(NonNull::new(address.cast()).expect("mmap gives no null"))),
        }
    }

    /// In the child, which must never drop `self`.
    pub(in crate::llvm) fn adopt(&self) {
        OF_THIS_WORKER.store(self.0.as_ptr(), Relaxed);
    }
}

impl Deref for SharedRecord {
    type Target = Record;

    fn deref(&self) -> &Record {
        // SAFETY: it is mapped until the drop.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for SharedRecord {
    fn drop(&mut self) {
        // SAFETY: no reference outlives `self`.
        unsafe { libc::munmap(self.0.as_ptr().cast(), size_of::<Record>()) };
    }
}

impl<const SIZE: usize> Text<SIZE> {
    pub fn set(&self, text: impl AsRef<[u8]>) {
        self.length.store(0, Relaxed);
        self.push(text.as_ref());
    }

    pub fn is_empty(&self) -> bool {
        self.length.load(Relaxed) == 0
    }

    pub fn get(&self) -> String {
        let bytes: Vec<u8> = self.written().iter().map(|byte| byte.load(Relaxed)).collect();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    pub(super) fn push(&self, text: &[u8]) {
        let start = self.written().len();
        let count = text.len().min(SIZE - start);
        // SAFETY: the range is in bounds. Threads that race here garble only a message.
        unsafe { ptr::copy(text.as_ptr(), self.bytes.as_ptr().add(start) as *mut u8, count) };
        self.length.store(start + count, Relaxed);
    }

    /// To standard error, with no allocation and no lock.
    pub(super) fn print(&self) {
        // SAFETY: the kernel only reads the range.
        unsafe {
            libc::write(libc::STDERR_FILENO, self.bytes.as_ptr().cast(), self.written().len())
        };
    }

    fn written(&self) -> &[AtomicU8] {
        &self.bytes[..self.length.load(Relaxed).min(SIZE)]
    }
}

impl<const SIZE: usize> fmt::Write for &Text<SIZE> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text.as_bytes());
        Ok(())
    }
}
