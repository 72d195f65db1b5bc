/* A program for Microsoft's toolchain. It needs no C library, since theirs is not at hand. */
#include <keepsake/keepsake.h>

__declspec(dllimport) void __stdcall ExitProcess(unsigned code);

void start(void);

/* Exits with the number of coins in the tutorial's save. */
void start(void)
{
    ks_context *saves = NULL;
    ks_slot *slot = NULL;
    if (ks_context_open("keepsake.json", NULL, &saves, NULL) != KS_OK ||
        ks_slot_open(saves, "story-1", NULL, &slot, NULL) != KS_OK)
        ExitProcess(1);
    ExitProcess((unsigned)ks_value_get_i64(ks_slot_value(slot), "/coins", 2));
}
