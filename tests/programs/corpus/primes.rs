//! Two threads factor numbers and send the factors down a channel. One panic is caught.

use std::collections::BTreeMap;
use std::sync::mpsc;
use std::{env, panic, thread};

fn factors(mut number: u64) -> Vec<u64> {
    assert!(number > 0, "zero has no factors");
    let mut found = Vec::new();
    let mut divisor = 2;
    while divisor * divisor <= number {
        if number % divisor == 0 {
            found.push(divisor);
            number /= divisor;
        } else {
            divisor += 1;
        }
    }
    found.push(number);
    found
}

fn main() {
    let size: u64 = env::args().nth(1).unwrap().parse().unwrap();
    let (sender, receiver) = mpsc::channel();
    for parity in 0..2 {
        let sender = sender.clone();
        thread::spawn(move || {
            for batch in 0..600 * size {
                let numbers = (0..100).map(|at| 100_000_000 + 200 * batch + 2 * at + parity);
                sender.send(numbers.flat_map(factors).collect::<Vec<_>>()).unwrap();
            }
        });
    }
    drop(sender);

    let mut counts = BTreeMap::new();
    for factor in receiver.iter().flatten() {
        *counts.entry(factor.to_string()).or_insert(0u64) += 1;
    }
    panic::set_hook(Box::new(|_| ()));
    let refused = panic::catch_unwind(|| factors(size - size)).is_err();
    println!("{} {} {}", counts.len(), counts["3"], refused);
}
