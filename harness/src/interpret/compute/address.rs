use crate::interpret::{
    Cause, Flags, GepStep, Int, Kind, Layout, Machine, Origin, Pointer, Provenance, Value,
};

impl Machine {
    /// One lane of a `getelementptr`.
    pub(super) fn element_address(
        &mut self,
        steps: &[GepStep],
        flags: Flags,
        ty: &Layout,
        operands: &[Value],
    ) -> Value {
        if let Some(poison) = super::first_poison(operands) {
            return poison;
        }
        let base = match &operands[0] {
            Value::Pointer(pointer) => *pointer,
            Value::Undef(undef) if undef.free.is_ones() => return operands[0].clone(),
            partly => Pointer::from_address(self.pick(partly).expect("it is not poison").low()),
        };
        let indices: Result<Vec<Int>, Origin> =
            operands[1..].iter().map(|it| self.pick(it)).collect();
        match self.offset(base, steps, &indices.expect("none is poison"), flags, ty) {
            Ok(address) => Pointer { address, ..base }.into(),
            Err(cause) => self.poison(cause),
        }
    }

    fn offset(
        &self,
        base: Pointer,
        steps: &[GepStep],
        indices: &[Int],
        flags: Flags,
        ty: &Layout,
    ) -> Result<u64, Cause> {
        let Kind::Pointer { index_width: width, .. } = ty.kind else {
            unreachable!("it is a pointer")
        };
        let check = |wraps: &dyn Fn(bool) -> bool| match () {
            () if flags.has(Flags::NSW) && wraps(true) => Err(Cause::SignedOverflow),
            () if flags.has(Flags::NUW) && wraps(false) => Err(Cause::UnsignedOverflow),
            () => Ok(()),
        };
        let is_bounded = flags.has(Flags::INBOUNDS) && !indices.iter().all(Int::is_zero);
        let (mut address, mut total) = (base.address, Int::zero(width));
        if is_bounded && !self.may_be_in_bounds(base, address, ty) {
            return Err(Cause::OutOfBounds);
        }
        for (step, index) in steps.iter().zip(indices) {
            let offset = match *step {
                GepStep::Field(offset) => Int::new(width, offset.into()),
                GepStep::Element(stride) => {
                    check(&|is_signed| index.width() > width && !index.fits(width, is_signed))?;
                    let (index, stride) = (index.sext(width), Int::new(width, stride.into()));
                    check(&|is_signed| index.overflows(Int::mul, &stride, is_signed))?;
                    index.mul(&stride)
                }
            };
            let low = Int::new(width, address.into());
            let moved = low.add(&offset);
            // Only the bits of the index type change.
            address ^= low.low() ^ moved.low();
            if is_bounded && !self.may_be_in_bounds(base, address, ty) {
                return Err(Cause::OutOfBounds);
            }
            check(&|is_signed| total.overflows(Int::add, &offset, is_signed))?;
            check(&|is_signed| {
                moved.compare(&low, false).is_lt() != (is_signed && offset.is_negative())
            })?;
            total = total.add(&offset);
        }
        Ok(address)
    }

    /// False only if the address is surely outside the object that the pointer is based on.
    fn may_be_in_bounds(&self, base: Pointer, address: u64, ty: &Layout) -> bool {
        match self.memory.object(base.provenance) {
            Some(object) => object.may_be_larger() || object.contains(address, 0),
            None if self.null_is_valid(ty) => true,
            None if base.provenance == Provenance::NONE => address == 0,
            None => address != 0,
        }
    }
}
