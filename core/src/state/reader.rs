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
    #[error("the data claims a size beyond the limit")]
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

/// A position in encoded state.
///
/// What is decoded through one reader may take 16 MiB of memory plus 64 bytes for each byte given,
/// and 1 GiB at most.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    rest: &'a [u8],
    allowance: usize,
}

impl<'a> Reader<'a> {
    /// Starts at the first byte.
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        let earned = bytes.len().saturating_mul(64);
        Self {
            rest: bytes,
            allowance: earned.saturating_add(16 << 20).min(1 << 30),
        }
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

    /// Reads what [`put_count`] wrote.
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

    /// Reads the length of a list of `T`, if there is memory to spare for that many.
    #[inline]
    pub fn length_of<T>(&mut self) -> Result<usize, DecodeError> {
        let length = self.count()? as usize;
        self.reserve::<T>(length)?;
        Ok(length)
    }

    /// Charges `count` values of `T` to the allowance. Empty ones cost time, so they count too.
    #[inline]
    pub(super) fn reserve<T>(&mut self, count: usize) -> Result<(), DecodeError> {
        let cost = count.saturating_mul(size_of::<T>().max(1));
        self.allowance = (self.allowance.checked_sub(cost)).ok_or(DecodeError::TooLarge)?;
        Ok(())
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
#[inline]
pub fn put_count(mut count: u32, out: &mut Vec<u8>) {
    while count >= 0x80 {
        out.push(count as u8 | 0x80);
        count >>= 7;
    }
    out.push(count as u8);
}
