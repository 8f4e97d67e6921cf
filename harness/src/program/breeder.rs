//! Where the programs of a search come from.

use std::any::Any;
use std::io::{self, Read, Write};

use borsh::{BorshDeserialize, BorshSerialize};

use super::{Corpus, Program, Programs};
use crate::Result;
use crate::process::message_of_fields;
use crate::random::Random;

/// A strategy that stands for all programs, so that a search may mutate what it yields.
#[derive(Clone)]
pub(crate) enum Breeder {
    Generated(Programs),
    Corpus(Corpus),
}

/// How to make the program of one case, given its seed.
#[derive(Clone, Default)]
pub(crate) enum Recipe {
    #[default]
    Fresh,
    /// The file of the corpus that has this number, as it is.
    File(u64),
    Mutant(Parent),
}

/// A program on which the pass did something.
#[derive(Clone)]
pub(crate) struct Parent {
    pub program: Program,
    /// The instructions that it did that to.
    pub focus: Vec<u32>,
}

impl Breeder {
    /// A strategy that filters or maps one of ours is not one, as a mutant might not suit it.
    pub fn of(strategy: &dyn Any) -> Option<Breeder> {
        let generated = strategy.downcast_ref().copied().map(Breeder::Generated);
        generated.or_else(|| strategy.downcast_ref().cloned().map(Breeder::Corpus))
    }

    pub fn file_count(&self) -> u64 {
        match self {
            Breeder::Generated(_) => 0,
            Breeder::Corpus(corpus) => corpus.file_count(),
        }
    }

    /// Differs if the same recipes would give other programs.
    pub fn identity(&self) -> String {
        match self {
            Breeder::Generated(programs) => format!("{programs:?}"),
            Breeder::Corpus(corpus) => corpus.identity(),
        }
    }

    pub fn make(&self, recipe: &Recipe, seed: u64) -> Result<Program> {
        let mut random = Random(seed);
        match (self, recipe) {
            (Breeder::Generated(programs), Recipe::Mutant(Parent { program, focus })) => {
                Ok(programs.mutant(program, focus, random))
            }
            (Breeder::Corpus(corpus), Recipe::Mutant(Parent { program, focus })) => {
                Ok(program.mutant_near(focus, corpus.donor(&mut random), random))
            }
            (Breeder::Generated(programs), _) => Ok(programs.sample(seed)),
            (Breeder::Corpus(corpus), Recipe::File(number)) => corpus.file(*number),
            (Breeder::Corpus(corpus), Recipe::Fresh) => corpus.mutant(random),
        }
    }
}

message_of_fields!(Parent: program, focus);

impl BorshSerialize for Recipe {
    fn serialize<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        let parts = match self {
            Recipe::Fresh => (None, None),
            Recipe::File(number) => (Some(number), None),
            Recipe::Mutant(parent) => (None, Some(parent)),
        };
        parts.serialize(writer)
    }
}

impl BorshDeserialize for Recipe {
    fn deserialize_reader<R: Read>(reader: &mut R) -> io::Result<Recipe> {
        let (file, parent): (Option<u64>, Option<Parent>) =
            BorshDeserialize::deserialize_reader(reader)?;
        Ok(file.map(Recipe::File).or(parent.map(Recipe::Mutant)).unwrap_or_default())
    }
}
