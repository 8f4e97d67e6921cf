use crate::Result;
use crate::runner::Fuzz;
use crate::shape::{Coverage, Shape};

impl Fuzz<'_, Shape> {
    /// How often the cases of this run reach each feature.
    pub fn coverage(&self) -> Result<Coverage> {
        self.values().collect()
    }
}
