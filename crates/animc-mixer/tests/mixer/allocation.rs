#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use animc_core::glam::DAffine3;
use animc_mixer::Body;

use crate::fighter::*;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn evaluating_allocates_nothing() {
    let at_start = ALLOCATIONS.get();
    let mut player = player();
    let mut body = Body::new(&graph().zones);
    let before = ALLOCATIONS.get();
    assert!(before > at_start, "the allocator does not count");

    let (mut signals, mut contacts) = (0, 0);
    for tick in 0..400 {
        for (parameter, period) in [(SPEED, 50), (ATTACK, 3), (DOWN, 70), (PAIN, 11)] {
            player.set(parameter, f64::from(tick / period % 3));
        }
        player.advance(0.01, |_| signals += 1);
        black_box(player.world_pose());
        black_box(player.visibility());
        black_box(player.scalar(FIST, "weight.0"));
        player.place(&DAffine3::IDENTITY, &mut body);
        contacts += body.contacts(&body).count();
    }
    assert_eq!(ALLOCATIONS.get(), before);
    assert!(signals > 10 && contacts > 10);
}
