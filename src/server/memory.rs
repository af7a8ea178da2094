//! One memory budget for all requests and answers.
//!
//! Each call has an `Account`, and each buffer holds a `Charge` on it. Charging never waits, so calls
//! cannot deadlock on each other's memory. When the total nears the limit, the calls that have held
//! the most bytes for the longest time are evicted. Those are the ones whose clients have stalled.

use std::cmp::Reverse;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use bytes::Bytes;
use foldhash::HashMap;
use prometheus::IntCounter;
use tokio::sync::{Notify, SetOnce};

use super::lock;

/// About what an open connection takes in buffers and tables.
const CONNECTION_BYTES: usize = 32 << 10;
/// A stream may rightly be idle for hours, so its overhead counts for no longer than this.
const MAX_IDLE_AGE: Duration = Duration::from_secs(2);

pub struct Budget {
    limit: usize,
    used: AtomicUsize,
    /// By their address in memory.
    accounts: Mutex<HashMap<usize, Weak<Account>>>,
    /// Held by the one thread that is choosing calls to evict.
    evicting: Mutex<()>,
    evictions: IntCounter,
}

impl Budget {
    pub fn new(limit: usize, evictions: IntCounter) -> Arc<Self> {
        let accounts = Mutex::default();
        Arc::new(Self { limit, used: AtomicUsize::new(0), accounts, evicting: Mutex::new(()), evictions })
    }

    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    /// Whether streams should read less far ahead.
    pub fn is_half_used(&self) -> bool {
        self.used() > self.limit / 2
    }

    /// Connections are never evicted, so they may take only half of the budget.
    pub fn max_connections(&self) -> usize {
        self.limit / 2 / CONNECTION_BYTES
    }

    pub fn charge_connection(&self) -> ConnectionCharge<'_> {
        self.used.fetch_add(CONNECTION_BYTES, Relaxed);
        self.enforce();
        ConnectionCharge(self)
    }

    /// `overhead` is what the call takes before it holds any data.
    pub fn open_account(self: &Arc<Self>, overhead: usize) -> Arc<Account> {
        let balance = Balance { bytes: 0, unsent_buffers: 0, held_since: Instant::now(), is_evicted: false };
        let account = Arc::new(Account {
            budget: self.clone(),
            overhead,
            balance: Mutex::new(balance),
            evicted: SetOnce::new(),
            all_sent: Notify::new(),
        });
        lock(&self.accounts).insert(Arc::as_ptr(&account).addr(), Arc::downgrade(&account));
        self.used.fetch_add(overhead, Relaxed);
        self.enforce();
        account
    }

    fn enforce(&self) {
        // The last eighth is for evicted calls, which take a moment to free their memory.
        if self.used() <= self.limit - self.limit / 8 {
            return;
        }
        let Ok(_evicting) = self.evicting.try_lock() else { return };
        let mut accounts: Vec<_> = lock(&self.accounts).values().filter_map(Weak::upgrade).collect();
        let now = Instant::now();
        accounts.sort_by_cached_key(|account| Reverse(account.byte_microseconds(now)));
        // Freeing more than is needed makes this sort rare.
        let target = self.limit - self.limit / 4;
        let calls =
            accounts.iter().take_while(|_| self.used() > target).filter(|account| account.evict()).count();
        self.evictions.inc_by(calls as u64);
        tracing::warn!(calls, "the memory budget is full, so the calls that held the most were ended");
    }
}

pub struct ConnectionCharge<'a>(&'a Budget);

impl Drop for ConnectionCharge<'_> {
    fn drop(&mut self) {
        self.0.used.fetch_sub(CONNECTION_BYTES, Relaxed);
    }
}

/// The memory of one call.
pub struct Account {
    budget: Arc<Budget>,
    overhead: usize,
    balance: Mutex<Balance>,
    evicted: SetOnce<()>,
    all_sent: Notify,
}

struct Balance {
    bytes: usize,
    unsent_buffers: usize,
    /// When the call last held nothing, or got an answer through to its client.
    held_since: Instant,
    /// An evicted call is about to free its memory, and no longer counts.
    is_evicted: bool,
}

impl Account {
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    pub fn charge(self: &Arc<Self>, bytes: usize) -> Charge {
        let mut charge = Charge { account: self.clone(), bytes: 0 };
        charge.resize(bytes);
        charge
    }

    /// The same bytes, which count until the transport has written and dropped them.
    pub fn charge_until_sent(self: &Arc<Self>, bytes: Vec<u8>) -> Bytes {
        lock(&self.balance).unsent_buffers += 1;
        Bytes::from_owner(Unsent { charge: self.charge(bytes.capacity()), bytes })
    }

    pub fn has_unsent(&self) -> bool {
        lock(&self.balance).unsent_buffers > 0
    }

    /// Waits until the transport holds nothing from `charge_until_sent`.
    pub async fn all_sent(&self) {
        while self.has_unsent() {
            self.all_sent.notified().await;
        }
    }

    pub fn is_evicted(&self) -> bool {
        self.evicted.initialized()
    }

    pub async fn evicted(&self) {
        self.evicted.wait().await;
    }

    fn byte_microseconds(&self, now: Instant) -> u128 {
        let balance = lock(&self.balance);
        let age = now.saturating_duration_since(balance.held_since) + Duration::from_micros(1);
        balance.bytes as u128 * age.as_micros() + self.overhead as u128 * age.min(MAX_IDLE_AGE).as_micros()
    }

    /// Returns false if it was already evicted.
    fn evict(&self) -> bool {
        let mut balance = lock(&self.balance);
        if !std::mem::replace(&mut balance.is_evicted, true) {
            self.budget.used.fetch_sub(self.overhead + balance.bytes, Relaxed);
        }
        drop(balance);
        self.evicted.set(()).is_ok()
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        lock(&self.budget.accounts).remove(&std::ptr::from_ref(self).addr());
        if !self.is_evicted() {
            self.budget.used.fetch_sub(self.overhead, Relaxed);
        }
    }
}

/// Bytes that count against the budget until this is dropped.
pub struct Charge {
    account: Arc<Account>,
    bytes: usize,
}

impl Charge {
    pub fn resize(&mut self, bytes: usize) {
        let before = std::mem::replace(&mut self.bytes, bytes);
        if bytes == before {
            return;
        }
        let budget = &self.account.budget;
        let mut balance = lock(&self.account.balance);
        if balance.bytes == 0 {
            balance.held_since = Instant::now();
        }
        balance.bytes = balance.bytes + bytes - before;
        if !balance.is_evicted {
            // Atomic addition wraps, so this subtracts too.
            budget.used.fetch_add(bytes.wrapping_sub(before), Relaxed);
        }
        drop(balance);
        if bytes > before {
            budget.enforce();
        }
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.resize(0);
    }
}

struct Unsent {
    bytes: Vec<u8>,
    charge: Charge,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Unsent {
    fn drop(&mut self) {
        let account = &self.charge.account;
        let mut balance = lock(&account.balance);
        balance.unsent_buffers -= 1;
        balance.held_since = Instant::now();
        drop(balance);
        account.all_sent.notify_one();
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn budget(limit: usize) -> Arc<Budget> {
        Budget::new(limit, IntCounter::new("evictions", "For tests.").unwrap())
    }

    #[test]
    fn all_that_is_charged_is_given_back() {
        let budget = budget(1000);
        let account = budget.open_account(10);
        let mut charge = account.charge(100);
        charge.resize(50);
        let unsent = account.charge_until_sent(vec![0; 200]);
        assert_eq!(budget.used(), 260);
        drop((account, charge));
        assert_eq!(budget.used(), 210);
        drop(unsent);
        assert_eq!(budget.used(), 0);
        assert!(lock(&budget.accounts).is_empty());
    }

    #[test]
    fn a_flood_of_idle_calls_does_not_evict_a_busy_one() {
        let budget = budget(1000);
        let idle: Vec<_> = (0..80).map(|_| budget.open_account(10)).collect();
        idle.iter().for_each(|account| lock(&account.balance).held_since -= Duration::from_secs(10));
        let busy = budget.open_account(10);
        let _charge = busy.charge(200);
        assert!(!busy.is_evicted() && budget.used() <= 750);
    }

    #[test]
    fn the_stalled_call_is_evicted_and_not_the_idle_one_or_the_one_that_is_being_read() {
        let budget = budget(1200);
        let [idle, stalled, reading] = [(); 3].map(|()| budget.open_account(10));
        let charges = [stalled.charge(400), reading.charge(500)];
        for account in [&idle, &stalled, &reading] {
            lock(&account.balance).held_since -= Duration::from_secs(10);
        }
        drop(reading.charge_until_sent(vec![0]));
        let woken = idle.charge(300);
        assert_eq!([&idle, &stalled, &reading].map(|account| account.is_evicted()), [false, true, false]);
        assert_eq!(budget.used(), 820);
        drop((charges, woken, idle, stalled, reading));
        assert_eq!(budget.used(), 0);
    }
}
