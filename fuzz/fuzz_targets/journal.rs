//! Whatever Java sends is applied or refused, and leaves the kernel sound.

#![no_main]
#![allow(dead_code, reason = "the binding uses more of these modules")]

#[path = "../../jni/src/numbered.rs"]
mod numbered;
#[path = "../../jni/src/session.rs"]
mod session;
#[path = "../../jni/src/standing.rs"]
mod standing;
#[path = "../../jni/src/wire.rs"]
mod wire;

use libfuzzer_sys::arbitrary::Unstructured;

/// Mostly small numbers, since only those name something.
fn word(input: &mut Unstructured<'_>) -> i64 {
    match input.arbitrary::<u8>().unwrap() {
        small @ ..200 => i64::from(small % 5),
        200..210 => -1,
        210..220 => i64::MAX,
        220..235 => 1f64.to_bits() as i64,
        235..245 => 1 << 32 | i64::from(input.arbitrary::<u8>().unwrap() % 4),
        _ => input.arbitrary().unwrap(),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut input, mut session) = (Unstructured::new(bytes), session::Session::new().unwrap());
    let (mut now, mut reply) = (hsmrpl::Instant(0), Vec::new());
    while !input.is_empty() {
        let [op, names, length, gap] = input.arbitrary::<[u8; 4]>().unwrap().map(i64::from);
        let header = (op % 48) | (names / 4 % 4) << 8 | (names % 4) << 32;
        let journal: Vec<_> =
            [header].into_iter().chain((0..length % 32).map(|_| word(&mut input))).collect();
        now = now.plus(50 * gap as u64);
        let _ = session.apply(&journal, now, &mut reply);
    }
    session.apply(&[wire::Op::Audit as i64], now, &mut reply).unwrap();
});
