//! Sorts batches of numbers for a few seconds. Try it with:
//!
//!     cargo build --release --example sorter && causal run --- target/release/examples/sorter

use std::time::{Duration, Instant};

fn main() {
    let seconds = std::env::args().nth(1).map_or(3.0, |text| text.parse().expect("a number of seconds"));
    let deadline = Instant::now() + Duration::from_secs_f64(seconds);
    let mut seed = 1u64;
    let mut numbers = vec![0u64; 20_000];
    while Instant::now() < deadline {
        causal::scope!("batch");
        for number in &mut numbers {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
            *number = seed >> 20;
        }
        numbers.sort(); // HOT
        causal::progress!("batches");
    }
    println!("sorted: {}", numbers.windows(2).all(|pair| pair[0] <= pair[1]));
}
