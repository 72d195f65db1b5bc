/* The seal filter: authenticated encryption. docs/plugins/seal.md has the layout. */
#include "trailer.h"

#include "common/mark.h"
#include "portable/endian.h"
#include "portable/entropy.h"

#include <keepsake/filter.h>

#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>

#define DEFAULT_KEY_NAME "save_key"

static const ks_span own_mark = {"\x89SEL\r\n\x1a\n", 8};

enum {
    FORMAT_BARE = 1,
    FORMAT_WITH_TRAILER = 2,
    NONCE_SIZE = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES,
    TAG_SIZE = crypto_aead_xchacha20poly1305_ietf_ABYTES,
    KEY_ID_SIZE = 16,
    CHECKSUM_SIZE = 16,
};

struct settings {
    ks_value *key_names; /* An array. The first one seals. */
    uint64_t oldest_format;
    uint64_t inspected_format; /* 0 if none. Its game may read no other. */
};

/* The header, laid out as it is stored. */
struct header {
    uint8_t mark[8];
    uint8_t format[4];
    uint8_t nonce[NONCE_SIZE];
    uint8_t key_id[KEY_ID_SIZE];
    uint8_t checksum[CHECKSUM_SIZE]; /* Tells a damaged key id from a wrong key. */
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

/*
 * sodium_init() aborts where there is no entropy. The functions used here need it only to choose
 * their fastest code, so a save can still be loaded without it.
 */
static ks_status start_sodium(ks_error **err)
{
    uint8_t probe[1];
    if (entropy_read(probe, sizeof probe) && sodium_init() < 0)
        return ks_error_set(err, KS_UNSUPPORTED, NULL, "libsodium could not start");
    return KS_OK;
}

static ks_status read_key_names(const ks_value *keys, ks_value **names, ks_error **err)
{
    *names = keys ? ks_value_retain(keys) : ks_value_new_text(DEFAULT_KEY_NAME);
    if (ks_value_kind(*names) == KS_KIND_TEXT)
        *names = ks_value_new_items(names, 1);
    if (!*names)
        return KS_NO_MEMORY;
    if (!are_names(*names))
        return ks_error_set(err, KS_CONFIG, NULL, "keys must be one or more names, as text");
    return KS_OK;
}

static void close_seal(void *self)
{
    struct settings *settings = self;
    ks_value_release(settings->key_names);
    free(settings);
}

static ks_status open_seal(ks_call *call, const ks_value *options, void **self, ks_error **err)
{
    int64_t oldest_format = ks_value_get_i64(options, "/oldest_format", FORMAT_BARE);
    if (oldest_format != FORMAT_BARE && oldest_format != FORMAT_WITH_TRAILER)
        return ks_error_set(err, KS_CONFIG, NULL, "oldest_format must be 1 or 2");

    struct settings *settings = malloc(sizeof *settings);
    if (!settings)
        return KS_NO_MEMORY;
    *settings = (struct settings){.oldest_format = (uint64_t)oldest_format};
    ks_status status = read_key_names(ks_object_get(options, "keys"), &settings->key_names, err);
    if (status == KS_OK)
        status = start_sodium(err);
    if (status == KS_OK)
        *self = settings;
    else
        close_seal(settings);
    return status;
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

static uint64_t format_of(const struct header *header)
{
    return load_le(header->format, sizeof header->format);
}

/* An empty `trailer` makes format 1. */
static ks_status encrypt_save(ks_span key, ks_span plain, ks_span trailer, ks_buffer *into,
                              ks_error **err)
{
    struct header header;
    memcpy(header.mark, own_mark.data, sizeof header.mark);
    store_le(header.format, sizeof header.format, trailer.size ? FORMAT_WITH_TRAILER : FORMAT_BARE);
    if (!entropy_read(header.nonce, sizeof header.nonce))
        return ks_error_set(err, KS_UNSUPPORTED, NULL,
                            "the seal needs random bytes, and the system gives none");
    size_t size = plain.size + trailer.size;
    uint8_t *room = (uint8_t *)ks_buffer_reserve(into, OVERHEAD + size);
    if (!room)
        return KS_NO_MEMORY;

    struct derived derived;
    derive(&header, key, &derived);
    memcpy(header.key_id, derived.key_id, sizeof header.key_id);
    sum_header(&header, header.checksum);

    /* These fit in the room reserved, where they are then encrypted. */
    ks_buffer_append(into, &header, sizeof header);
    ks_buffer_append(into, plain.data, plain.size);
    ks_buffer_append(into, trailer.data, trailer.size);
    uint8_t *body = room + sizeof header;
    crypto_aead_xchacha20poly1305_ietf_encrypt(body, NULL, body, size, room, sizeof header, NULL,
                                               header.nonce, derived.cipher_key);
    sodium_memzero(&derived, sizeof derived);
    into->size += TAG_SIZE;
    return KS_OK;
}

/* Format 1 is written wherever it is safe, since every release reads it. */
static bool writes_trailer(const struct settings *settings, const ks_call *call)
{
    if (settings->inspected_format)
        return settings->inspected_format == FORMAT_WITH_TRAILER;
    return seal_trailer_is_needed(call) || settings->oldest_format == FORMAT_WITH_TRAILER;
}

static ks_status wrap(void *self, ks_call *call, ks_span plain, ks_buffer *into, ks_error **err)
{
    const struct settings *settings = self;
    ks_span key = provided_key(call, settings->key_names, 0);
    if (key.size == 0)
        return no_key(settings->key_names, KS_CONFIG, err);

    ks_buffer trailer = {0};
    ks_status status = KS_OK;
    if (writes_trailer(settings, call))
        status = seal_trailer_write(call, &trailer, err);
    if (status == KS_OK)
        status = encrypt_save(key, plain, ks_buffer_span(&trailer), into, err);
    ks_buffer_free(&trailer);
    return status;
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

    uint64_t format = format_of(header);
    if (format != FORMAT_BARE && format != FORMAT_WITH_TRAILER)
        return ks_error_format(err, format ? KS_TOO_NEW : KS_DAMAGED, NULL,
                               "the seal is of format %" PRIu64 ", and this game reads 1 and 2",
                               format);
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

static ks_status decrypt_save(ks_span wrapped, const struct derived *derived, ks_buffer *into,
                              ks_error **err)
{
    const uint8_t *header = (const uint8_t *)wrapped.data;
    size_t size = wrapped.size - OVERHEAD;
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

/* Of the `size` bytes, the last `trailer` at most are not the save's. */
static ks_status check_size(const ks_call *call, size_t size, size_t trailer, ks_error **err)
{
    if (size <= trailer || size - trailer <= ks_call_limit(call))
        return KS_OK;
    return ks_error_format(err, KS_TOO_LARGE, NULL,
                           "the seal holds %zu bytes: the limit is %" PRIu64, size,
                           ks_call_limit(call));
}

/*
 * Format 1 cannot vouch for the meta that an outer filter has read, and refusing it would lose
 * honest saves. It counts as a change, so that migrating the save seals that meta too.
 */
static ks_status accept_bare(const struct settings *settings, ks_call *call, ks_error **err)
{
    if (settings->oldest_format > FORMAT_BARE)
        return ks_error_set(err, KS_INVALID, NULL,
                            "the seal is of format 1, which its oldest_format refuses");
    bool is_exposed = seal_trailer_is_needed(call) && ks_value_count(*ks_call_meta(call)) > 0;
    return is_exposed ? ks_call_change(call, "convert", "", NULL, NULL) : KS_OK;
}

static ks_status unwrap(void *self, ks_call *call, ks_span wrapped, ks_buffer *into, ks_error **err)
{
    struct settings *settings = self;
    struct header header = {0};
    ks_status status = read_header(wrapped, &header, err);
    if (status != KS_OK)
        return status;
    if (ks_call_purpose(call) == KS_PURPOSE_INSPECT)
        settings->inspected_format = format_of(&header);

    bool has_trailer = format_of(&header) == FORMAT_WITH_TRAILER;
    struct derived derived;
    status = find_key(settings->key_names, call, &header, &derived, err);
    if (status == KS_OK)
        status = check_size(call, wrapped.size - OVERHEAD, has_trailer ? SEAL_MAX_TRAILER : 0, err);
    if (status == KS_OK)
        status = decrypt_save(wrapped, &derived, into, err);
    sodium_memzero(&derived, sizeof derived);
    if (status != KS_OK)
        return status;

    status = has_trailer ? seal_trailer_take(call, into, err) : accept_bare(settings, call, err);
    return status == KS_OK ? check_size(call, into->size, 0, err) : status;
}

static uint64_t bound(void *self, uint64_t size)
{
    return size + OVERHEAD + SEAL_MAX_TRAILER;
}

static ks_match recognise(ks_span bytes)
{
    return mark_match_damaged(bytes, own_mark);
}

static const ks_option options[] = {
    {"keys", KS_KIND_TEXT | KS_KIND_ARRAY, 0,
     "Names of keys that the game provides; the first writes (default " DEFAULT_KEY_NAME ")"},
    {"oldest_format", KS_KIND_I64, 0,
     "2 refuses format 1, whose frame can be edited without the key (default 1)"},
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
