//! The fonts that participants read.

use skrifa::{FontRef, MetadataProvider};
use terragaze_protocols::Protocol;

use crate::StageError;

/// The user's font, if there is one, and the built-in one for the letters that it lacks.
#[derive(Clone, Default)]
pub struct Typeface {
    pub(crate) users: Option<Vec<u8>>,
}

fn has(font: &[u8], letter: char) -> bool {
    FontRef::from_index(font, 0).is_ok_and(|font| font.charmap().map(letter).is_some())
}

impl Typeface {
    pub(crate) fn built_in() -> &'static [u8] {
        dejavu::sans::regular()
    }

    /// Refuses a protocol that would show a participant an empty box.
    pub fn new(protocol: &Protocol, users: Option<Vec<u8>>) -> Result<Self, StageError> {
        if let Some((bytes, font)) = users.as_ref().zip(protocol.font.as_ref())
            && !FontRef::from_index(bytes, 0).is_ok_and(|font| font.charmap().has_map())
        {
            return Err(StageError::Asset(format!(
                "{} is no TrueType or OpenType font",
                font.file.display()
            )));
        }
        let typeface = Self { users };
        let is_missing = |&letter: &char| {
            !(letter.is_control() || typeface.is_users(letter) || has(Self::built_in(), letter))
        };
        match protocol
            .shown_texts()
            .iter()
            .find_map(|(place, text)| Some((place, text.chars().find(is_missing)?)))
        {
            Some((place, letter)) => Err(StageError::Asset(format!(
                "{place}: no font has the letter {letter} (U+{:04X}); put one that has it in the study's folder, and \
                 name it as \"font\": {{\"file\": \"NAME.ttf\"}}",
                u32::from(letter)
            ))),
            None => Ok(typeface),
        }
    }

    fn is_users(&self, letter: char) -> bool {
        self.users.as_ref().is_some_and(|font| has(font, letter))
    }

    /// The text in pieces, each with whether it is in the user's font.
    pub(crate) fn runs(&self, text: &str) -> Vec<(String, bool)> {
        let letters: Vec<_> = text.chars().map(|letter| (letter, self.is_users(letter))).collect();
        let run = |run: &[(char, bool)]| (run.iter().map(|(letter, _)| letter).collect(), run[0].1);
        letters.chunk_by(|a, b| a.1 == b.1).map(run).collect()
    }
}
