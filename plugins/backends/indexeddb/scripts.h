/*
 * IndexedDB's side of the backend. Each of the last three suspends the program until its one
 * transaction has ended, and returns an outcome: see bridge.h.
 *
 * `settings` is JSON: the store's options, with its `timeout_ms`.
 */
#ifndef INDEXEDDB_SCRIPTS_H
#define INDEXEDDB_SCRIPTS_H

#include "common/browser/bridge.h"

bool indexeddb_exists(void);

int indexeddb_read(const char *settings, const char *key);
int indexeddb_list(const char *settings, const char *prefix, const char *unsized);

/*
 * `plan` is JSON: {"seen", "changes"} as a browser_txn has them, with each run of bytes as
 * [address, size]. Answers a JSON array of the keys that were to be objects, and had to be bytes.
 */
int indexeddb_commit(const char *settings, const char *plan);

#endif
