use crate::program::Program;
use crate::runner::Fuzz;
use crate::shape::{Coverage, Shape};
use crate::{IrWorld, Result};

impl Fuzz<'_, Shape> {
    /// How often the cases of this run reach each feature.
    pub fn coverage(&self) -> Result<Coverage> {
        self.values().collect()
    }
}

impl Fuzz<'_, Program> {
    /// How often this run's new programs reach each feature of shapes.
    pub fn coverage(&self) -> Result<Coverage> {
        let mut coverage = Coverage::from_iter([]);
        for program in self.values() {
            let world = IrWorld::new();
            program?.build(&world)?;
            coverage.add(&world);
        }
        Ok(coverage)
    }
}
