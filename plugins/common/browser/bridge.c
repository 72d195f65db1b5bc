#include "bridge.h"

#include <string.h>

/* The scripts below return these numbers. */
enum { ANSWERED = 0, ABSENT = 1, FAILED = 2 };

// clang-format off
EM_JS(js, ks_browser_bytes, (js address, js size), {
    return HEAPU8.slice(address >>> 0, (address >>> 0) + size);
})

EM_JS(js, ks_browser_text, (js address), {
    if (!address)
        return null;
    const bytes = HEAPU8.slice(address >>> 0, HEAPU8.indexOf(0, address >>> 0));
    return new TextDecoder("utf-8", {"ignoreBOM": true}).decode(bytes);
})

EM_JS(int, ks_browser_answer, (js answer), {
    Module["keepsakeAnswer"] = typeof answer === "string" ? new TextEncoder().encode(answer) : answer;
    return answer === null ? 1 : 0;
})

EM_JS(int, ks_browser_fail, (js error), {
    ks_browser_answer(error.name + ": " + error.message);
    return 2;
})

EM_JS(js, ks_browser_wants_size, (js key, js unsized), {
    return unsized === null || !key.startsWith(unsized);
})

/* A key with half a surrogate pair in it is not ours, and has no UTF-8. */
EM_JS(js, ks_browser_listing, (js prefix, js sizes), {
    const is_whole = key => new TextDecoder().decode(new TextEncoder().encode(key)) === key;
    const named = sizes.map(([key, size]) => [key.slice(prefix.length), size]);
    return JSON.stringify(Object.fromEntries(named.filter(([name]) => is_whole(name))));
})

EM_JS(size_t, ks_browser_answer_size, (void), {
    return Module["keepsakeAnswer"].length;
})

EM_JS(void, ks_browser_take_answer, (char *into, size_t size), {
    HEAPU8.set(Module["keepsakeAnswer"].subarray(0, size), into >>> 0);
    Module["keepsakeAnswer"] = null;
})

EM_JS(void, ks_browser_request_persistence, (void), {
    const ask = async () => globalThis["navigator"]["storage"]["persist"]();
    if (!Module["keepsakeHasAsked"])
        ask().catch(only_pages_on_https_can => {});
    Module["keepsakeHasAsked"] = true;
})
// clang-format on

void ks_browser_persist(void)
{
    ks_browser_request_persistence();
}

static ks_status take(size_t size, ks_buffer *into)
{
    char *room = ks_buffer_reserve(into, size + 1);
    ks_browser_take_answer(room, room ? size : 0);
    if (!room)
        return KS_NO_MEMORY;
    into->size += size;
    return KS_OK;
}

static ks_status status_of(const char *exception)
{
    static const struct {
        const char *name;
        ks_status status;
    } known[] = {
        {"QuotaExceededError:", KS_FULL},
        {"TimeoutError:", KS_BUSY},
        /* These two are our own. */
        {"Conflict:", KS_CONFLICT},
        {"Unreadable:", KS_DAMAGED},
    };
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strncmp(exception, known[i].name, strlen(known[i].name)) == 0)
            return known[i].status;
    return KS_UNAVAILABLE;
}

ks_status ks_browser_check(int outcome, const char *storage, ks_error **err)
{
    if (outcome != FAILED)
        return KS_OK;
    ks_buffer answer = {0};
    ks_status status = take(ks_browser_answer_size(), &answer);
    const char *exception = ks_buffer_text(&answer);
    if (status == KS_OK)
        status = ks_error_format(err, status_of(exception), NULL, "%s: %s", storage, exception);
    ks_buffer_free(&answer);
    return status;
}

ks_status ks_browser_receive(int outcome, const char *storage, ks_fetch *fetch, ks_buffer *into,
                             ks_error **err)
{
    if (outcome != ANSWERED)
        return outcome == ABSENT ? KS_MISSING : ks_browser_check(outcome, storage, err);
    fetch->size = ks_browser_answer_size();
    if (fetch->size <= fetch->limit || fetch->prefix)
        return take((size_t)(fetch->size < fetch->limit ? fetch->size : fetch->limit), into);
    ks_browser_take_answer(NULL, 0);
    return KS_TOO_LARGE;
}
