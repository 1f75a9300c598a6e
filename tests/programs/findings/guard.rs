// A Mutex that is held across a sleep.
use std::sync::Mutex;
use std::{thread, time::Duration};

static TABLE: Mutex<u32> = Mutex::new(0);

#[inline(never)]
fn update_table() {
    let mut table = TABLE.lock().unwrap(); // the guard
    thread::sleep(Duration::from_millis(5));
    *table += 1;
}

fn main() {
    let updater = || (0..20).for_each(|_| update_table());
    let threads = [thread::spawn(updater), thread::spawn(updater)];
    for thread in threads {
        thread.join().unwrap();
    }
}
