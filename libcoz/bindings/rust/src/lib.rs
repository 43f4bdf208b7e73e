//! Progress points for the `causal` profiler. In a program that is not being profiled, each macro costs one load and
//! one branch. Build with `debug = true` in the release profile, and run `causal run --- target/release/app`.
//!
//! ```
//! for _ in 0..3 {
//!     causal::begin!("request");
//!     causal::end!("request");
//!     causal::progress!("request served");
//! }
//! ```

use std::ffi::c_void;
use std::os::raw::{c_char, c_int};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicUsize, Ordering};

extern "C" {
    fn dlsym(handle: *mut c_void, symbol: *const c_char) -> *mut c_void;
}

const UNRESOLVED: usize = 0;
const NOT_PROFILED: usize = 1;

#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Kind {
    Throughput = 1,
    Begin = 2,
    End = 3,
}

/// One use of a macro.
#[doc(hidden)]
pub struct Site {
    kind: Kind,
    name: &'static str,
    counter: AtomicUsize,
    visit: AtomicUsize,
}

impl Site {
    pub const fn new(kind: Kind, name: &'static str) -> Site {
        Site { kind, name, counter: AtomicUsize::new(UNRESOLVED), visit: AtomicUsize::new(0) }
    }

    #[inline]
    pub fn visit(&'static self, id: usize) {
        if self.counter.load(Ordering::Relaxed) != NOT_PROFILED {
            self.visit_slowly(id);
        }
    }

    #[inline(never)]
    fn visit_slowly(&'static self, id: usize) {
        let counter = match self.counter.load(Ordering::Acquire) {
            UNRESOLVED => self.resolve(),
            known => known,
        };
        if counter != NOT_PROFILED {
            // SAFETY: `resolve` stored the runtime's `_causal_visit`, which has this signature, before the counter.
            let visit: extern "C" fn(usize, usize, *const Site) =
                unsafe { std::mem::transmute(self.visit.load(Ordering::Relaxed)) };
            visit(counter, id, self);
        }
    }

    // Threads may race here: they all store the same values.
    #[cold]
    fn resolve(&self) -> usize {
        let name = format!("{}\0", self.name);
        // SAFETY: the strings end in a NUL, and the runtime's `_causal_get_point` has this signature.
        let counter = unsafe {
            let get: Option<extern "C" fn(c_int, *const c_char) -> usize> =
                std::mem::transmute(dlsym(null_mut(), b"_causal_get_point\0".as_ptr().cast()));
            self.visit.store(dlsym(null_mut(), b"_causal_visit\0".as_ptr().cast()) as usize, Ordering::Relaxed);
            get.map_or(NOT_PROFILED, |get| get(self.kind as c_int, name.as_ptr().cast()).max(NOT_PROFILED))
        };
        self.counter.store(counter, Ordering::Release);
        counter
    }
}

/// Ends a request when it is dropped.
#[doc(hidden)]
pub struct Scope(pub &'static Site);

impl Drop for Scope {
    fn drop(&mut self) {
        self.0.visit(0);
    }
}

#[doc(hidden)]
#[macro_export]
macro_rules! site {
    ($kind:ident, $name:expr) => {{
        static SITE: $crate::Site = $crate::Site::new($crate::Kind::$kind, $name);
        &SITE
    }};
}

/// A unit of work is done. Without a name, the point is named after its file and line.
#[macro_export]
macro_rules! progress {
    () => {
        $crate::progress!(concat!(file!(), ":", line!()))
    };
    ($name:expr) => {
        $crate::site!(Throughput, $name).visit(0)
    };
}

/// A request begins. An integer id, given to `end!` too, tells apart requests that overtake one another.
#[macro_export]
macro_rules! begin {
    ($name:expr $(, $id:expr)?) => {
        $crate::site!(Begin, $name).visit(0usize $(.wrapping_add($id as usize).wrapping_add(1))?)
    };
}

/// A request ends, in this thread or another.
#[macro_export]
macro_rules! end {
    ($name:expr $(, $id:expr)?) => {
        $crate::site!(End, $name).visit(0usize $(.wrapping_add($id as usize).wrapping_add(1))?)
    };
}

/// A request that lasts until the end of the enclosing block.
#[macro_export]
macro_rules! scope {
    ($name:expr) => {
        $crate::begin!($name);
        let _scope = $crate::Scope($crate::site!(End, $name));
    };
}
