/*
 * How JavaScript answers C. A script ends in `return ks_browser_answer(bytes)`, where null means
 * that there are none, or in `return ks_browser_fail(error)`. C then receives what it left.
 *
 * Scripts can also call ks_browser_text(address) and ks_browser_bytes(address, size), which copy;
 * and for a listing, ks_browser_wants_size(key, unsized), and ks_browser_listing(prefix,
 * [[key, size]...]), which makes its answer.
 *
 * `emcc --closure 1` renames every property that it does not know to be the browser's. So a script
 * quotes those that come from C or JSON, and those of the options that it gives the browser. It
 * reaches storage through globalThis, since Closure refuses a global that it has not been told of.
 */
#ifndef COMMON_BROWSER_BRIDGE_H
#define COMMON_BROWSER_BRIDGE_H

#include <emscripten.h>
#include <keepsake/backend.h>

/* Stands for any JavaScript value, in a function that only scripts call. */
typedef int js;

/*
 * Take the answer of a script that returned `outcome`, as a backend's `get` does. `storage` names
 * it in a message.
 */
ks_status ks_browser_receive(int outcome, const char *storage, ks_fetch *fetch, ks_buffer *into,
                             ks_error **err);

/* The same for a script that has nothing to give. */
ks_status ks_browser_check(int outcome, const char *storage, ks_error **err);

/* Ask the browser not to evict the site's storage. It asks once a page, and waits for no answer. */
void ks_browser_persist(void);

#endif
