/* A digest is a chain of XXH64 hashes, one for each piece, so a file of any size needs little
 * memory. */
#include "digest.h"

#include "portable/endian.h"
#include "portable/xxh64.h"

#include <inttypes.h>
#include <stdio.h>

static ks_status add_piece(void *chain, ks_span piece)
{
    char pair[16];
    store_le(pair, 8, *(uint64_t *)chain);
    store_le(pair + 8, 8, xxh64(piece));
    *(uint64_t *)chain = xxh64((ks_span){pair, sizeof pair});
    return KS_OK;
}

static struct files_digest spell(uint64_t chain)
{
    struct files_digest digest;
    snprintf(digest.text, sizeof digest.text, "%016" PRIx64, chain);
    return digest;
}

struct files_digest files_digest_bytes(ks_span bytes)
{
    uint64_t chain = 0;
    for (size_t done = 0; done < bytes.size; done += FILES_PIECE) {
        size_t rest = bytes.size - done;
        add_piece(&chain, (ks_span){bytes.data + done, rest < FILES_PIECE ? rest : FILES_PIECE});
    }
    return spell(chain);
}

ks_status files_digest_file(struct files_io *io, const char *path, struct files_digest *digest)
{
    struct files_info info;
    ks_status status = files_find_itself(io, path, &info);
    if (status == KS_OK && info.kind != FILES_REGULAR) {
        *digest = (struct files_digest){FILES_NOT_REGULAR};
        return KS_OK;
    }
    uint64_t chain = 0;
    if (status == KS_OK)
        status = files_read_pieces(io, path, add_piece, &chain);
    *digest = status == KS_OK ? spell(chain) : (struct files_digest){""};
    return status == KS_MISSING ? KS_OK : status;
}
