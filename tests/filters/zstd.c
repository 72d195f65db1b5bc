#include "harm.h"

#include <zstd.h>

enum { LIMIT = 1 << 20, CHECKSUM_FLAG = 1 << 2 };

static ks_slot *packed_slot(void)
{
    return fixture_slot(
        fixture_context_for("'codec': 'raw', 'filters': ['zstd'], 'max_bytes': 1048576"), "save");
}

static ks_span zeros(size_t size)
{
    return (ks_span){scratch_alloc(size), size};
}

/* As another tool would. One that reads a pipe cannot state the size. */
static void store_packed(ks_span plain, bool states_size)
{
    size_t room = ZSTD_compressBound(plain.size);
    char *packed = scratch_alloc(room);
    ZSTD_CCtx *packer = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(packer, ZSTD_c_contentSizeFlag, states_size);
    size_t size = ZSTD_compress2(packer, packed, room, plain.data, plain.size);
    ZSTD_freeCCtx(packer);
    CU_ASSERT_FATAL(!ZSTD_isError(size));
    scratch_write("save.sav", (ks_span){packed, size});
}

static void a_save_is_a_standard_frame_with_a_checksum(void)
{
    ks_span plain = zeros(LIMIT);
    ASSERT_OK(ks_slot_commit(packed_slot(), fixture_keep(ks_value_new_bytes(plain)), &failure));
    ks_span stored = scratch_read("save.sav");
    CU_ASSERT(stored.size < 100 && (stored.data[4] & CHECKSUM_FLAG));
    CU_ASSERT_EQUAL(ZSTD_decompress(scratch_alloc(LIMIT), LIMIT, stored.data, stored.size), LIMIT);
}

static void the_limit_is_on_the_unpacked_size_whether_or_not_it_is_stated(void)
{
    for (int states_size = 0; states_size < 2; states_size++) {
        store_packed(zeros(LIMIT), states_size);
        ASSERT_BYTES(ks_value_span(ks_slot_value(packed_slot())), zeros(LIMIT));
        store_packed(zeros(LIMIT + 1), states_size);
        ASSERT_REFUSED(packed_slot(), KS_TOO_LARGE, "limit of 1048576");
    }
}

static void another_format_is_foreign(void)
{
    scratch_write_text("save.sav", "{\"gold\": 1}");
    ASSERT_REFUSED(packed_slot(), KS_FOREIGN, "not zstd");
}

/* A frame has a few bits that mean nothing. */
static void no_cut_or_flipped_bit_gives_a_wrong_save(void)
{
    const ks_value *value = fixture_keep(ks_value_new_bytes(ks_span_of(
        "the lantern is lit, the lantern is lit, the lantern is lit, the gate is shut")));
    CU_ASSERT(harm_everywhere(packed_slot(), value) < 8);
}

static void a_level_out_of_range_is_a_mistake(void)
{
    ks_slot *slot;
    ks_context *game =
        fixture_context_for("'codec': 'raw', 'filters': [{'plugin': 'zstd', 'level': 20}]");
    ASSERT_FAILS(ks_slot_open(game, "save", NULL, &slot, &failure), KS_CONFIG, "from -7 to 19");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_save_is_a_standard_frame_with_a_checksum),
        TEST(the_limit_is_on_the_unpacked_size_whether_or_not_it_is_stated),
        TEST(another_format_is_foreign),
        TEST(no_cut_or_flipped_bit_gives_a_wrong_save),
        TEST(a_level_out_of_range_is_a_mistake),
    };
    return SUITE_RUN("zstd", tests);
}
