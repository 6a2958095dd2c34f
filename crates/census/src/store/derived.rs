//! Figures worked out from tool lists and READMEs, kept so that each is parsed and scanned only once.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use super::{Result, Store, StoreError, ToolListId};
use crate::{Subject, ToolSet};

/// How many new values are committed together, so that a stopped run keeps most of its work.
const BATCH: usize = 2048;

/// A cache key: the ids of two lists, one id twice, or the first 16 bytes of a README's hash.
type Key = (i64, i64);
type Pair = (ToolListId, ToolListId);

impl Store {
    /// Applies `derive` to each list, in parallel, unless its value is kept from an earlier call.
    ///
    /// `kind` names the cache. A call evicts the values of other lists, and those that other
    /// source code worked out, so ask for every list in one call.
    pub(crate) fn per_tool_list<T: Serialize + DeserializeOwned + Send>(
        &self,
        kind: &str,
        lists: impl IntoIterator<Item = ToolListId>,
        derive: impl Fn(&ToolSet) -> T + Sync,
    ) -> Result<HashMap<ToolListId, T>> {
        let keys = lists.into_iter().map(|list| (list.0, list.0)).collect();
        let values =
            self.derived(kind, keys, |(list, _)| Ok(derive(&self.tool_list(ToolListId(list))?)))?;
        Ok(values.into_iter().map(|((list, _), value)| (ToolListId(list), value)).collect())
    }

    /// Like [`Self::per_tool_list`], for pairs of an earlier and a later list.
    pub(crate) fn per_tool_list_pair<T: Serialize + DeserializeOwned + Send>(
        &self,
        kind: &str,
        pairs: impl IntoIterator<Item = Pair>,
        derive: impl Fn(&ToolSet, &ToolSet) -> T + Sync,
    ) -> Result<HashMap<Pair, T>> {
        let keys = pairs.into_iter().map(|(old, new)| (old.0, new.0)).collect();
        let values = self.derived(kind, keys, |(old, new)| {
            Ok(derive(&self.tool_list(ToolListId(old))?, &self.tool_list(ToolListId(new))?))
        })?;
        let pair = |(old, new)| (ToolListId(old), ToolListId(new));
        Ok(values.into_iter().map(|(key, value)| (pair(key), value)).collect())
    }

    /// Like [`Self::per_tool_list`], for READMEs with their [digests](Self::readme_digests).
    pub(crate) fn per_readme<T: Serialize + DeserializeOwned + Send>(
        &self,
        kind: &str,
        readmes: Vec<(Subject, [u8; 32])>,
        derive: impl Fn(&str) -> T + Sync,
    ) -> Result<HashMap<Subject, Arc<T>>> {
        let key = |digest: &[u8; 32]| {
            let (words, _) = digest.as_chunks();
            (i64::from_be_bytes(words[0]), i64::from_be_bytes(words[1]))
        };
        let holders: HashMap<_, _> = readmes.iter().map(|(of, digest)| (key(digest), of)).collect();
        let values = self.derived(kind, holders.keys().copied().collect(), |key| {
            Ok(derive(&self.readme(holders[&key])?.unwrap_or_default()))
        })?;
        let shared: HashMap<_, _> = values.into_iter().map(|(k, v)| (k, Arc::new(v))).collect();
        let with_value = |(of, digest)| (of, Arc::clone(&shared[&key(&digest)]));
        Ok(readmes.into_iter().map(with_value).collect())
    }

    fn derived<T: Serialize + DeserializeOwned + Send>(
        &self,
        kind: &str,
        mut missing: HashSet<Key>,
        derive: impl Fn(Key) -> Result<T> + Sync,
    ) -> Result<HashMap<Key, T>> {
        let mut values = HashMap::with_capacity(missing.len());
        let edition =
            [env!("SOURCE_HASH"), tooltally_core::EDITION, tooltally_scoring::EDITION].concat();
        let edition = hex::encode(&Sha256::digest(edition)[..8]);
        self.write(|db| {
            let mut unwanted = Vec::new();
            let select = "SELECT list, other, edition = ?, value, id FROM derived WHERE kind = ?";
            db.all::<_, ()>(select, (&edition, kind), |row| {
                let key = (row.get(0)?, row.get(1)?);
                let is_wanted = row.get(2)? && missing.contains(&key);
                let json = row.get_ref(3)?.as_str()?;
                match is_wanted.then(|| serde_json::from_str(json)) {
                    Some(Ok(value)) => {
                        missing.remove(&key);
                        values.insert(key, value);
                    }
                    _ => unwanted.push(row.get::<_, i64>(4)?),
                }
                Ok(())
            })?;
            let forget = |id| db.run("DELETE FROM derived WHERE id = ?", [id]).map(drop);
            unwanted.into_iter().try_for_each(forget)
        })?;

        let mut missing = Vec::from_iter(missing);
        missing.sort_unstable();
        for batch in missing.chunks(BATCH) {
            let fresh = batch.par_iter().map(|&key| {
                let json = serde_json::to_string(&derive(key)?).map_err(StoreError::damaged)?;
                // Read back, so that a first and a later call agree to the last bit of a float.
                Ok((key, serde_json::from_str(&json).map_err(StoreError::damaged)?, json))
            });
            let fresh: Vec<(Key, T, String)> = fresh.collect::<Result<_>>()?;
            self.write(|db| {
                fresh.iter().try_for_each(|((list, other), _, json)| {
                    let row = (kind, &edition, list, other, json);
                    db.run("INSERT INTO derived VALUES (NULL, ?, ?, ?, ?, ?)", row).map(drop)
                })
            })?;
            values.extend(fresh.into_iter().map(|(key, value, _)| (key, value)));
        }
        Ok(values)
    }
}
