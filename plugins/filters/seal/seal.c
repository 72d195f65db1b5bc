/* The seal filter: authenticated encryption. docs/plugins/seal.md has the layout. */
#include "common/endian.h"
#include "common/mark.h"

#include <keepsake/filter.h>

#include <inttypes.h>
#include <sodium.h>

#define DEFAULT_KEY_NAME "save_key"

static const ks_span own_mark = {"\x89SEL\r\n\x1a\n", 8};

enum {
    FORMAT = 1,
    NONCE_SIZE = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES,
    TAG_SIZE = crypto_aead_xchacha20poly1305_ietf_ABYTES,
    KEY_ID_SIZE = 16,
    CHECKSUM_SIZE = 16,
};

/* As it is stored. */
struct header {
    uint8_t mark[8];
    uint8_t format[4];
    uint8_t nonce[NONCE_SIZE];
    uint8_t key_id[KEY_ID_SIZE];
    uint8_t checksum[CHECKSUM_SIZE]; /* Needs no key, so a damaged id is never a wrong key. */
};

/* What the game's key becomes for one save. */
struct derived {
    uint8_t cipher_key[crypto_aead_xchacha20poly1305_ietf_KEYBYTES];
    uint8_t key_id[KEY_ID_SIZE];
};

_Static_assert(sizeof(struct header) == 68 && sizeof(struct derived) == 48, "there is no padding");

enum { OVERHEAD = sizeof(struct header) + TAG_SIZE };

static bool are_names(const ks_value *names)
{
    for (size_t i = 0; i < ks_value_count(names); i++) {
        const ks_value *name = ks_value_at(names, i);
        if (ks_value_kind(name) != KS_KIND_TEXT || ks_value_span(name).size == 0)
            return false;
    }
    return ks_value_count(names) > 0;
}

/* An instance is the array of its keys' names. */
static ks_status open_seal(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    if (sodium_init() < 0)
        return ks_error_set(err, KS_UNSUPPORTED, NULL, "libsodium could not start");

    const ks_value *keys = ks_object_get(options, "keys");
    ks_value *names = keys ? ks_value_retain(keys) : ks_value_new_text(DEFAULT_KEY_NAME);
    if (ks_value_kind(names) == KS_KIND_TEXT)
        names = ks_value_new_items(&names, 1);
    if (!names)
        return KS_NO_MEMORY;
    if (!are_names(names)) {
        ks_value_release(names);
        return ks_error_set(err, KS_CONFIG, NULL, "keys must be one or more names, as text");
    }
    *self = names;
    return KS_OK;
}

static void close_seal(void *self)
{
    ks_value_release(self);
}

/* Empty if the game has provided no text or bytes under that name. */
static ks_span provided_key(const ks_call *call, const ks_value *names, size_t index)
{
    return ks_value_span(ks_call_provided(call, ks_value_span(ks_value_at(names, index)).data));
}

/* A manifest's names are never quoted, in case someone has put a key in place of one. */
static ks_status no_key(const ks_value *names, ks_status status, ks_error **err)
{
    bool by_default = strcmp(ks_value_get_text(names, "/0", ""), DEFAULT_KEY_NAME) == 0;
    return ks_error_format(err, status, "wrong_key",
                           "the seal needs a key, and no text or bytes were provided as %s",
                           by_default ? DEFAULT_KEY_NAME : "the first name in its `keys`");
}

static void derive(const struct header *header, ks_span key, struct derived *derived)
{
    crypto_generichash_blake2b_state state;
    crypto_generichash_blake2b_init(&state, NULL, 0, sizeof *derived);
    crypto_generichash_blake2b_update(&state, (const uint8_t *)header,
                                      offsetof(struct header, key_id));
    crypto_generichash_blake2b_update(&state, (const uint8_t *)key.data, key.size);
    crypto_generichash_blake2b_final(&state, (uint8_t *)derived, sizeof *derived);
    sodium_memzero(&state, sizeof state);
}

static void sum_header(const struct header *header, uint8_t checksum[CHECKSUM_SIZE])
{
    crypto_generichash_blake2b(checksum, CHECKSUM_SIZE, (const uint8_t *)header,
                               offsetof(struct header, checksum), NULL, 0);
}

static ks_status wrap(void *self, ks_call *call, ks_span plain, ks_buffer *into, ks_error **err)
{
    ks_span key = provided_key(call, self, 0);
    if (key.size == 0)
        return no_key(self, KS_CONFIG, err);
    uint8_t *room = (uint8_t *)ks_buffer_reserve(into, OVERHEAD + plain.size);
    if (!room)
        return KS_NO_MEMORY;

    struct header header;
    struct derived derived;
    memcpy(header.mark, own_mark.data, sizeof header.mark);
    store_le(header.format, sizeof header.format, FORMAT);
    randombytes_buf(header.nonce, sizeof header.nonce);
    derive(&header, key, &derived);
    memcpy(header.key_id, derived.key_id, sizeof header.key_id);
    sum_header(&header, header.checksum);

    memcpy(room, &header, sizeof header);
    crypto_aead_xchacha20poly1305_ietf_encrypt(
        room + sizeof header, NULL, (const uint8_t *)plain.data, plain.size, room, sizeof header,
        NULL, header.nonce, derived.cipher_key);
    sodium_memzero(&derived, sizeof derived);
    into->size += OVERHEAD + plain.size;
    return KS_OK;
}

static ks_status read_header(ks_span wrapped, struct header *header, ks_error **err)
{
    ks_status status = mark_check(wrapped, own_mark, "a sealed save", err);
    if (status != KS_OK)
        return status;
    if (wrapped.size < OVERHEAD)
        return ks_error_set(err, KS_DAMAGED, NULL, "the sealed save is cut short");

    uint8_t checksum[CHECKSUM_SIZE];
    memcpy(header, wrapped.data, sizeof *header);
    sum_header(header, checksum);
    if (memcmp(checksum, header->checksum, sizeof checksum) != 0)
        return ks_error_set(err, KS_DAMAGED, NULL, "the seal's header does not match its checksum");

    uint64_t format = load_le(header->format, sizeof header->format);
    if (format != FORMAT)
        return ks_error_format(err, format > FORMAT ? KS_TOO_NEW : KS_DAMAGED, NULL,
                               "the seal is of format %" PRIu64 ", and this game reads %d", format,
                               FORMAT);
    return KS_OK;
}

static ks_status find_key(const ks_value *names, ks_call *call, const struct header *header,
                          struct derived *derived, ks_error **err)
{
    for (size_t i = 0; i < ks_value_count(names); i++) {
        ks_span key = provided_key(call, names, i);
        if (key.size == 0)
            continue;
        derive(header, key, derived);
        /* An older key counts as a change, so that migrating the save seals it anew. */
        if (sodium_memcmp(derived->key_id, header->key_id, KEY_ID_SIZE) == 0)
            return i == 0 ? KS_OK : ks_call_change(call, "convert", "", NULL, NULL);
    }
    if (provided_key(call, names, 0).size == 0)
        return no_key(names, KS_FOREIGN, err);
    return ks_error_set(err, KS_FOREIGN, "wrong_key", "the save was sealed with another key");
}

static ks_status decrypt(ks_call *call, ks_span wrapped, const struct derived *derived,
                         ks_buffer *into, ks_error **err)
{
    const uint8_t *header = (const uint8_t *)wrapped.data;
    size_t size = wrapped.size - OVERHEAD;
    if (size > ks_call_limit(call))
        return ks_error_format(err, KS_TOO_LARGE, NULL,
                               "the seal holds %zu bytes: the limit is %" PRIu64, size,
                               ks_call_limit(call));
    uint8_t *room = (uint8_t *)ks_buffer_reserve(into, size);
    if (!room)
        return KS_NO_MEMORY;

    if (crypto_aead_xchacha20poly1305_ietf_decrypt(
            room, NULL, NULL, header + sizeof(struct header), size + TAG_SIZE, header,
            sizeof(struct header), header + offsetof(struct header, nonce), derived->cipher_key))
        return ks_error_set(err, KS_DAMAGED, NULL,
                            "the key is right, but the save has changed since it was sealed");
    into->size += size;
    return KS_OK;
}

static ks_status unwrap(void *self, ks_call *call, ks_span wrapped, ks_buffer *into, ks_error **err)
{
    struct header header;
    struct derived derived;
    ks_status status = read_header(wrapped, &header, err);
    if (status == KS_OK)
        status = find_key(self, call, &header, &derived, err);
    if (status == KS_OK)
        status = decrypt(call, wrapped, &derived, into, err);
    sodium_memzero(&derived, sizeof derived);
    return status;
}

static uint64_t bound(void *self, uint64_t size)
{
    return size + OVERHEAD;
}

static ks_match recognise(ks_span bytes)
{
    return mark_match(bytes, own_mark);
}

static const ks_option options[] = {
    {"keys", KS_KIND_TEXT | KS_KIND_ARRAY, 0,
     "Names of keys that the game provides; the first writes (default " DEFAULT_KEY_NAME ")"},
    {NULL},
};

static const ks_filter filter = {
    .plugin.size = sizeof filter,
    .plugin.abi = KS_ABI,
    .plugin.kind = KS_PLUGIN_FILTER,
    .plugin.flags = KS_PLUGIN_EXACT | KS_PLUGIN_SECRET,
    .plugin.name = "seal",
    .plugin.summary = "Authenticated encryption, with a key that the game supplies",
    .plugin.options = options,
    .plugin.open = open_seal,
    .plugin.close = close_seal,
    .wrap = wrap,
    .unwrap = unwrap,
    .bound = bound,
    .recognise = recognise,
};

KS_PLUGIN_ENTRY(filter, seal, filter)
