//! The deterministic session core and the simulated observer.
