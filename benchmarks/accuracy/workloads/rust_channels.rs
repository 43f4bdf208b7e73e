// Two threads take turns through Rust's channels and share a mutex. It reads the same settings as truth.h.
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{mpsc, Mutex};
use std::time::{Duration, Instant};
use std::{env, thread};

static SPEEDUP: AtomicU64 = AtomicU64::new(0);
static ROUNDS: AtomicU64 = AtomicU64::new(0);
static LOG: Mutex<u64> = Mutex::new(0);

fn cost_of_slice() -> f64 {
    thread::sleep(Duration::from_millis(20));
    let (rounds, start) = (ROUNDS.load(Relaxed), Instant::now());
    thread::sleep(Duration::from_millis(200));
    start.elapsed().as_secs_f64() / (ROUNDS.load(Relaxed) - rounds) as f64
}

#[rustfmt::skip]
fn main() {
    let (ask, asked) = mpsc::sync_channel::<u64>(1);
    let (answer, answered) = mpsc::sync_channel::<u64>(1);
    thread::spawn(move || for mut x in asked {
        let mut n = 4000 * (100 - SPEEDUP.load(Relaxed));
        while n > 0 { x = (x ^ (x >> 7)).wrapping_mul(6364136223846793005); n -= 1; } // TARGET
        *LOG.lock().unwrap() ^= x;
        answer.send(x).unwrap();
    });
    thread::spawn(move || loop {
        ask.send(ROUNDS.fetch_add(1, Relaxed) + 1).unwrap();
        let mut x = answered.recv().unwrap();
        for _ in 0..250_000 { x = (x ^ (x >> 7)).wrapping_mul(6364136223846793005); }
        *LOG.lock().unwrap() ^= x;
        causal::progress!("op");
    });
    let seconds: f64 = env::var("TRUTH_SECONDS").map_or(1.0, |text| text.parse().unwrap());
    let deadline = Instant::now() + Duration::from_secs_f64(seconds);
    while let (Ok(speedups), true) = (env::var("TRUTH_SPEEDUPS"), Instant::now() < deadline) {
        for speedup in speedups.split(' ') {
            SPEEDUP.store(speedup.parse().unwrap(), Relaxed);
            print!("{} ", cost_of_slice());
        }
        println!();
    }
    thread::sleep(deadline.saturating_duration_since(Instant::now()));
}
