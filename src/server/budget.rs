//! The memory budget, and the limit on open calls. Whatever does not fit is refused before it is read or computed.
//!
//! Nothing is taken back once granted. Instead, a connection that already has much is refused first, while there is
//! still room for those that have little.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bytes::Bytes;
use prometheus::IntCounter;
use tonic::Status;

/// About what an open connection takes in buffers and tables.
const CONNECTION_BYTES: usize = 32 << 10;
/// The same for a call, besides its headers.
const CALL_BYTES: usize = 12 << 10;
/// The server takes one open call of each `Lifetime` for so many bytes of its budget.
const BUDGET_BYTES_PER_CALL: usize = 32 << 10;
/// Once half of those calls are open, a connection may open a call only if it has fewer than this.
const RESERVED_CALLS: usize = 3;

/// How long a call may stay open. The two kinds are counted apart, so that idle streams cannot shut out other calls.
#[derive(Clone, Copy)]
pub enum Lifetime {
    /// A call with one answer.
    Brief,
    /// A stream or a health watch, which may stay open for hours.
    Lasting,
}

pub struct MemoryBudget {
    limit: usize,
    used: AtomicUsize,
    /// By `Lifetime`.
    calls: [AtomicUsize; 2],
    refusals: IntCounter,
}

impl MemoryBudget {
    pub fn new(limit: usize, refusals: IntCounter) -> Arc<Self> {
        Arc::new(Self { limit, used: AtomicUsize::new(0), calls: Default::default(), refusals })
    }

    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    pub fn open_calls(&self) -> usize {
        self.calls.iter().map(|calls| calls.load(Relaxed)).sum()
    }

    /// Whether streams should read less far ahead.
    pub fn is_half_used(&self) -> bool {
        self.used() > self.limit / 2
    }

    /// Idle connections may take only half of the budget.
    pub fn max_connections(&self) -> usize {
        self.limit / 2 / CONNECTION_BYTES
    }

    /// `None` if there is no room for another connection.
    pub fn open_account(self: &Arc<Self>) -> Option<Arc<Account>> {
        add_within(&self.used, CONNECTION_BYTES, self.limit).then(|| {
            Arc::new(Account {
                budget: self.clone(),
                charged: AtomicUsize::new(0),
                calls: Default::default(),
            })
        })
    }

    /// The most that may be in use after a grant to a connection that would then hold `bytes`.
    fn ceiling(&self, bytes: usize) -> usize {
        const FOR_SINGLE_CALLS: usize = 64 << 10;
        const FOR_A_STREAM_OR_BATCH: usize = 1 << 20;
        match bytes {
            ..FOR_SINGLE_CALLS => self.limit,
            FOR_SINGLE_CALLS..FOR_A_STREAM_OR_BATCH => self.limit / 8 * 7,
            FOR_A_STREAM_OR_BATCH.. => self.limit / 8 * 5,
        }
    }

    fn refuse(&self, reason: &'static str) -> Status {
        self.refusals.inc();
        Status::resource_exhausted(reason)
    }
}

/// Adds `amount`, unless the sum would pass `ceiling`.
fn add_within(total: &AtomicUsize, amount: usize, ceiling: usize) -> bool {
    total.fetch_update(Relaxed, Relaxed, |total| Some(total + amount).filter(|&sum| sum <= ceiling)).is_ok()
}

/// What one connection holds.
pub struct Account {
    pub budget: Arc<MemoryBudget>,
    /// The sum of its `Charge`s.
    charged: AtomicUsize,
    /// By `Lifetime`.
    calls: [AtomicUsize; 2],
}

impl Account {
    pub fn open_call(
        self: &Arc<Self>,
        lifetime: Lifetime,
        header_bytes: usize,
    ) -> Result<CallPermit, Status> {
        let budget = &self.budget;
        let max_calls = budget.limit / BUDGET_BYTES_PER_CALL;
        let is_reserved = self.calls[lifetime as usize].load(Relaxed) < RESERVED_CALLS;
        let ceiling = if is_reserved { max_calls } else { max_calls / 2 };
        if !add_within(&budget.calls[lifetime as usize], 1, ceiling) {
            return Err(budget.refuse("the server has too many calls open; retry after a pause"));
        }
        self.calls[lifetime as usize].fetch_add(1, Relaxed);
        let mut permit = CallPermit { account: self.clone(), lifetime, bytes: 0 };
        let bytes = CALL_BYTES + header_bytes;
        self.take(bytes, if is_reserved { budget.limit } else { budget.ceiling(usize::MAX) })?;
        permit.bytes = bytes;
        Ok(permit)
    }

    pub fn open_calls(&self) -> usize {
        self.calls.iter().map(|calls| calls.load(Relaxed)).sum()
    }

    pub fn empty_charge(self: &Arc<Self>) -> Charge {
        Charge { account: self.clone(), bytes: 0 }
    }

    /// For memory that is about to be used.
    pub fn reserve(self: &Arc<Self>, bytes: usize) -> Result<Charge, Status> {
        let mut charge = self.empty_charge();
        charge.grow_to(bytes)?;
        Ok(charge)
    }

    /// Counts an answer that already exists. It cannot fail, since an estimate was reserved before it was computed.
    pub fn charge_answer(self: &Arc<Self>, bytes: usize) -> Charge {
        self.budget.used.fetch_add(bytes, Relaxed);
        self.charged.fetch_add(bytes, Relaxed);
        Charge { account: self.clone(), bytes }
    }

    fn take(&self, bytes: usize, ceiling: usize) -> Result<(), Status> {
        if add_within(&self.budget.used, bytes, ceiling) {
            return Ok(());
        }
        Err(self
            .budget
            .refuse("the server's memory is full; read answers as they come, and retry after a pause"))
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(CONNECTION_BYTES, Relaxed);
    }
}

/// Counts as an open call until it is dropped.
pub struct CallPermit {
    account: Arc<Account>,
    lifetime: Lifetime,
    bytes: usize,
}

impl Drop for CallPermit {
    fn drop(&mut self) {
        let Account { budget, calls, .. } = &*self.account;
        calls[self.lifetime as usize].fetch_sub(1, Relaxed);
        budget.calls[self.lifetime as usize].fetch_sub(1, Relaxed);
        budget.used.fetch_sub(self.bytes, Relaxed);
    }
}

/// Bytes that count against the budget until this is dropped.
pub struct Charge {
    account: Arc<Account>,
    bytes: usize,
}

impl Charge {
    /// Does nothing if it is that large already.
    pub fn grow_to(&mut self, bytes: usize) -> Result<(), Status> {
        let Account { budget, charged, .. } = &*self.account;
        // No charge counts for over half of the budget, so an idle server takes any legal request.
        let more = bytes.min(budget.limit / 2).saturating_sub(self.bytes);
        if more > 0 {
            self.account.take(more, budget.ceiling(charged.load(Relaxed) + more))?;
            charged.fetch_add(more, Relaxed);
            self.bytes += more;
        }
        Ok(())
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.account.charged.fetch_sub(self.bytes, Relaxed);
        self.account.budget.used.fetch_sub(self.bytes, Relaxed);
    }
}

/// The same bytes, which keep `guard`, such as their `Charge`, until the last slice of them is dropped.
pub fn with_guard(bytes: impl Into<Bytes>, guard: impl Send + 'static) -> Bytes {
    struct Guarded<Guard>(Bytes, Guard);

    impl<Guard> AsRef<[u8]> for Guarded<Guard> {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }

    Bytes::from_owner(Guarded(bytes.into(), guard))
}

#[cfg(test)]
mod tests {
    use std::iter::from_fn;

    use super::*;

    fn budget() -> Arc<MemoryBudget> {
        MemoryBudget::new(256 << 20, IntCounter::new("refusals", "For tests.").unwrap())
    }

    #[test]
    fn all_that_is_taken_is_given_back() {
        let budget = budget();
        let account = budget.open_account().unwrap();
        let permit = account.open_call(Lifetime::Brief, 100).unwrap();
        let answer = with_guard(vec![0; 200], account.charge_answer(200)).slice(..1);
        assert_eq!(budget.used(), CONNECTION_BYTES + CALL_BYTES + 300);
        drop((account, permit));
        assert_eq!((budget.used(), budget.open_calls()), (CONNECTION_BYTES + 200, 0));
        drop(answer);
        assert_eq!(budget.used(), 0);
    }

    #[test]
    fn connections_that_hold_much_leave_room_for_those_that_hold_less() {
        let budget = budget();
        let [large, medium, small] = [8 << 20, 512 << 10, 1 << 10].map(|bytes| {
            let charges: Vec<_> = from_fn(|| budget.open_account()?.reserve(bytes).ok()).collect();
            assert!(budget.used() <= budget.limit);
            charges
        });
        assert_eq!(large.len(), 19);
        assert!(medium.len() > 100 && small.len() > 900);
    }

    #[test]
    fn a_thousand_connections_of_streams_leave_room_for_a_few_more_and_for_brief_calls() {
        let budget = budget();
        let open = |lifetime| {
            let account = budget.open_account().unwrap();
            from_fn(|| account.open_call(lifetime, 0).ok()).take(256).collect::<Vec<_>>()
        };
        let _flood: Vec<_> = (0..1000).map(|_| open(Lifetime::Lasting)).collect();
        assert_eq!([open(Lifetime::Lasting).len(), open(Lifetime::Brief).len()], [RESERVED_CALLS, 256]);
    }
}
