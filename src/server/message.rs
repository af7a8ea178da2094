//! One whole request message, from when it has arrived until it has been decoded.

use std::io::Read;
use std::ops::Deref;
use std::sync::Arc;

use flate2::bufread::MultiGzDecoder;
use tonic::Status;

use super::body::too_large;
use super::call::out_of_memory;
use super::memory::{Account, Charge};
use crate::client::proto::MAX_REQUEST_BYTES;

/// Charges are rounded down to a multiple of this, so that ordinary messages take no lock.
const STEP_BYTES: usize = 64 << 10;

/// It counts against the budget, since every network thread may be decoding a large one at once.
pub struct Message {
    bytes: Vec<u8>,
    charge: Charge,
}

impl Message {
    pub fn new(account: &Arc<Account>) -> Self {
        Self { bytes: Vec::new(), charge: account.charge(0) }
    }

    /// Lets `change` alter the bytes, and then charges for their new length.
    pub fn update<T>(&mut self, change: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        let outcome = change(&mut self.bytes);
        self.charge.resize(self.bytes.len() / STEP_BYTES * STEP_BYTES);
        outcome
    }

    /// From gzip. It stops as soon as the message passes the size limit, or its call is evicted.
    pub fn inflate(&self, account: &Arc<Account>) -> Result<Self, Status> {
        let mut decoder = MultiGzDecoder::new(&self.bytes[..]);
        let mut inflated = Self::new(account);
        loop {
            let read = inflated.update(|bytes| decoder.by_ref().take(STEP_BYTES as u64).read_to_end(bytes));
            let count = read.map_err(|_| Status::invalid_argument("the request is not valid gzip"))?;
            if inflated.len() > MAX_REQUEST_BYTES {
                return Err(too_large());
            }
            if account.is_evicted() {
                return Err(out_of_memory());
            }
            if count < STEP_BYTES {
                return Ok(inflated);
            }
        }
    }
}

impl Deref for Message {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}
