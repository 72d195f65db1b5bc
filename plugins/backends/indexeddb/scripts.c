#include "scripts.h"

// clang-format off
EM_JS(int, ks_indexeddb_exists, (void), {
    try {
        return Boolean(globalThis["indexedDB"]);
    } catch (blocked) {
        return true;
    }
})

EM_JS(js, ks_indexeddb_bytes_of, (js record), {
    if (record instanceof Uint8Array || record instanceof ArrayBuffer)
        return new Uint8Array(record);
    try {
        return new TextEncoder().encode(JSON.stringify(record));
    } catch (error) {
        throw new DOMException("the record is not JSON: " + error.message, "Unreadable");
    }
})

/* Null unless the object would give back these very bytes. */
EM_JS(js, ks_indexeddb_object_of, (js bytes), {
    try {
        const text = new TextDecoder("utf-8", {"fatal": true, "ignoreBOM": true}).decode(bytes);
        const object = JSON.parse(text);
        return JSON.stringify(object) === text ? object : null;
    } catch (not_json) {
        return null;
    }
})

EM_JS(js, ks_indexeddb_result, (js request), {
    return new Promise((resolve, reject) => {
        request.onsuccess = () => resolve(request.result);
        request.onerror = () => reject(request.error);
    });
})

/* No version is named: raising one would lock out an engine that shares the database. */
EM_JS(js, ks_indexeddb_connect, (js settings, js writes, js too_late), {
    const request = globalThis["indexedDB"].open(settings["database"]);
    let is_absent = false;
    request.onupgradeneeded = () => {
        is_absent = !writes;
        if (writes)
            request.result.createObjectStore(settings["store"]);
        else
            request.transaction.abort();
    };
    const opened = ks_indexeddb_result(request);
    return Promise.race([opened, too_late]).catch(error => {
        opened.then(database => database.close(), () => {});
        return is_absent ? null : Promise.reject(error);
    });
})

/* The time limit covers waiting for other tabs, and not the work. */
EM_JS(js, ks_indexeddb_transact, (js settings_text, js writes, js work), {
    const settings = JSON.parse(ks_browser_text(settings_text));
    let timer, database, running;
    const too_late = new Promise((resolve, reject) => {
        const error = new DOMException("another tab kept the database busy", "TimeoutError");
        timer = setTimeout(reject, settings["timeout_ms"], error);
    });
    const transact = async () => {
        database = await ks_indexeddb_connect(settings, writes, too_late);
        if (!database)
            return null;
        const mode = writes ? "readwrite" : "readonly", options = {"durability": "strict"};
        const transaction = running = database.transaction(settings["store"], mode, options);
        const completed = new Promise(resolve => {
            transaction.oncomplete = transaction.onabort = event => {
                running = null;
                resolve(event.type === "complete");
            };
        });
        const records = transaction.objectStore(settings["store"]);
        await Promise.race([ks_indexeddb_result(records.count("")), too_late]);
        const answer = await work(records, settings);
        if (!await completed)
            throw transaction.error || new DOMException("the transaction failed", "AbortError");
        return answer;
    };
    const give_up = error => {
        try {
            if (running)
                running.abort();
        } catch (already_aborting) {}
        return ks_browser_fail(error);
    };
    return transact().then(ks_browser_answer, give_up).finally(() => {
        clearTimeout(timer);
        if (database)
            database.close();
    });
})

EM_ASYNC_JS(int, ks_indexeddb_read, (const char *settings, const char *key), {
    return ks_indexeddb_transact(settings, false, async records => {
        const record = await ks_indexeddb_result(records.get(ks_browser_text(key)));
        return record === undefined ? null : ks_indexeddb_bytes_of(record);
    });
})

EM_ASYNC_JS(int, ks_indexeddb_list, (const char *settings, const char *start, const char *skip), {
    const prefix = ks_browser_text(start), unsized = ks_browser_text(skip), sizes = [];
    const size_of = record => {
        try {
            return ks_indexeddb_bytes_of(record).length;
        } catch (unreadable) {
            return 0;
        }
    };
    return ks_indexeddb_transact(settings, false, async records => {
        const range = IDBKeyRange.bound(prefix, prefix + String.fromCharCode(0xffff));
        const keys = await ks_indexeddb_result(records.getAllKeys(range));
        for (const key of keys) {
            const is_wanted = ks_browser_wants_size(key, unsized);
            sizes.push([key, is_wanted ? size_of(await ks_indexeddb_result(records.get(key))) : 0]);
        }
        return ks_browser_listing(prefix, sizes);
    });
})

EM_ASYNC_JS(int, ks_indexeddb_commit, (const char *settings, const char *plan_text), {
    const plan = JSON.parse(ks_browser_text(plan_text));
    const is_as_seen = (record, seen) => {
        if (record === undefined || seen === null)
            return record === undefined && seen === null;
        const now = ks_indexeddb_bytes_of(record), then = ks_browser_bytes(...seen);
        return now.length === then.length && now.every((byte, i) => byte === then[i]);
    };
    return ks_indexeddb_transact(settings, true, async (records, parsed) => {
        const objects = parsed["objects"];
        const get = key => ks_indexeddb_result(records.get(key));
        for (const [key, seen] of Object.entries(plan["seen"]))
            if (!is_as_seen(await get(key), seen))
                throw new DOMException("another tab has changed " + key, "Conflict");

        /* Every copy is taken before anything changes. */
        const written = new Map(), not_objects = [];
        for (const [key, change] of Object.entries(plan["changes"])) {
            if (Array.isArray(change)) {
                const bytes = ks_browser_bytes(...change);
                const object = objects ? ks_indexeddb_object_of(bytes) : null;
                written.set(key, object === null ? bytes : object);
                if (objects && object === null)
                    not_objects.push(key);
            } else {
                written.set(key, change === null ? undefined : await get(change));
            }
        }
        for (const [key, record] of written)
            record === undefined ? records.delete(key) : records.put(record, key);
        return JSON.stringify(not_objects);
    });
})
// clang-format on

/* A script can be called only from the file that holds it. */

bool indexeddb_exists(void)
{
    return ks_indexeddb_exists();
}

int indexeddb_read(const char *settings, const char *key)
{
    return ks_indexeddb_read(settings, key);
}

int indexeddb_list(const char *settings, const char *prefix, const char *unsized)
{
    return ks_indexeddb_list(settings, prefix, unsized);
}

int indexeddb_commit(const char *settings, const char *plan)
{
    return ks_indexeddb_commit(settings, plan);
}
