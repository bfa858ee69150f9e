//! The keys that a session listens to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A key by its place on a US keyboard, whatever layout is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[rustfmt::skip]
pub enum Key {
    A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, S, T, U, V, W, X, Y, Z,
    #[serde(rename = "1")] Digit1,
    #[serde(rename = "2")] Digit2,
    #[serde(rename = "3")] Digit3,
    #[serde(rename = "4")] Digit4,
    #[serde(rename = "5")] Digit5,
    #[serde(rename = "6")] Digit6,
    #[serde(rename = "7")] Digit7,
    #[serde(rename = "8")] Digit8,
    #[serde(rename = "9")] Digit9,
    Space, Enter, Escape, Left, Right, Up, Down, F1,
}

impl Key {
    #[rustfmt::skip]
    pub const DIGITS: [Self; 9] = [
        Self::Digit1, Self::Digit2, Self::Digit3, Self::Digit4, Self::Digit5,
        Self::Digit6, Self::Digit7, Self::Digit8, Self::Digit9,
    ];

    /// The keys that fly and turn in free roam.
    pub const STEERING: [Self; 10] =
        [Self::W, Self::A, Self::S, Self::D, Self::Q, Self::E, Self::Left, Self::Right, Self::Up, Self::Down];

    /// On a QWERTZ keyboard, Y is in the place of Z.
    pub fn means_yes(self) -> bool {
        matches!(self, Self::Y | Self::Z)
    }

    pub fn digit(self) -> Option<u8> {
        Self::DIGITS.iter().position(|&key| key == self).map(|index| index as u8 + 1)
    }

    /// As a participant reads it.
    pub fn label(self) -> String {
        format!("{self:?}").replace("Digit", "")
    }
}
