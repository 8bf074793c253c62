//! Reading bytes that may be hostile.

/// Why bytes are not the encoding of a value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes end in the middle of a value.
    #[error("the data ends too early")]
    Truncated,
    /// Bytes follow the value.
    #[error("{0} bytes are left over after the data")]
    Trailing(usize),
    /// The value would need far more memory than its bytes justify.
    #[error("the data would take more memory than the limit allows")]
    TooLarge,
    /// No value has these bytes.
    #[error("the data is invalid: {0}")]
    Invalid(&'static str),
}

impl DecodeError {
    /// An error for bytes that no value has; `cause` says what is wrong with them.
    pub const fn invalid(cause: &'static str) -> Self {
        Self::Invalid(cause)
    }
}

/// The memory that decoded values may take: 16 MiB, and 64 bytes for each byte given, up to 1 GiB.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Allowance {
    bytes_given: usize,
    spent: usize,
}

impl Allowance {
    #[inline]
    fn spend(&mut self, cost: usize) -> Result<(), DecodeError> {
        let earned = self.bytes_given.saturating_mul(64).saturating_add(16 << 20);
        self.spent = self.spent.saturating_add(cost);
        match self.spent <= earned.min(1 << 30) {
            true => Ok(()),
            false => Err(DecodeError::TooLarge),
        }
    }
}

/// A position in encoded state.
///
/// What is decoded through one reader may take 16 MiB of memory plus 64 bytes for each byte given,
/// and 1 GiB at most.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    rest: &'a [u8],
    allowance: Allowance,
}

impl<'a> Reader<'a> {
    /// Starts at the first byte.
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self::continuing(bytes, Allowance::default())
    }

    /// Reads a later part of some data, under one limit with the parts before.
    #[inline]
    pub(crate) fn continuing(bytes: &'a [u8], mut allowance: Allowance) -> Self {
        allowance.bytes_given = allowance.bytes_given.saturating_add(bytes.len());
        Self {
            rest: bytes,
            allowance,
        }
    }

    pub(crate) fn allowance(&self) -> Allowance {
        self.allowance
    }

    /// Reads the next `count` bytes.
    #[inline]
    pub fn take(&mut self, count: usize) -> Result<&'a [u8], DecodeError> {
        self.rest.split_off(..count).ok_or(DecodeError::Truncated)
    }

    /// Reads the next `N` bytes.
    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], DecodeError> {
        let (bytes, rest) = self
            .rest
            .split_first_chunk()
            .ok_or(DecodeError::Truncated)?;
        self.rest = rest;
        Ok(*bytes)
    }

    /// Reads a length or a variant's position.
    #[inline]
    pub fn count(&mut self) -> Result<u32, DecodeError> {
        let mut count = 0_u64;
        for shift in [0, 7, 14, 21, 28] {
            let [byte] = self.array()?;
            count |= u64::from(byte & 0x7f) << shift;
            if byte == 0 && shift > 0 {
                return Err(DecodeError::invalid("a count is not in its shortest form"));
            }
            if byte < 0x80 {
                return u32::try_from(count).map_err(|_| DecodeError::TooLarge);
            }
        }
        Err(DecodeError::TooLarge)
    }

    /// Reads `count` items, if there is memory to spare for that many.
    #[inline]
    pub(crate) fn items<T>(
        &mut self,
        count: u32,
        mut read: impl FnMut(&mut Self) -> Result<T, DecodeError>,
    ) -> Result<Vec<T>, DecodeError> {
        self.reserve::<T>(count as usize)?;
        let mut items = Vec::with_capacity(self.remaining().min(count as usize));
        for _ in 0..count {
            items.push(read(self)?);
        }
        Ok(items)
    }

    /// Charges `count` values of `T` to the allowance. Empty ones cost time, so they count too.
    #[inline]
    pub(crate) fn reserve<T>(&mut self, count: usize) -> Result<(), DecodeError> {
        self.allowance
            .spend(count.saturating_mul(size_of::<T>().max(1)))
    }

    /// How many bytes are left.
    #[inline]
    pub fn remaining(&self) -> usize {
        self.rest.len()
    }

    /// Fails if any bytes are left.
    #[inline]
    pub fn finish(&self) -> Result<(), DecodeError> {
        match self.rest.len() {
            0 => Ok(()),
            left => Err(DecodeError::Trailing(left)),
        }
    }
}

/// Appends a length or a variant's position, in one byte if it is below 128.
#[doc(hidden)]
#[inline]
pub fn put_count(mut count: u32, out: &mut Vec<u8>) {
    while count >= 0x80 {
        out.push(count as u8 | 0x80);
        count >>= 7;
    }
    out.push(count as u8);
}
