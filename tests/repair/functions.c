/* A game's library of functions, for --functions. */
#include <keepsake/keepsake.h>

#include <stdlib.h>

static int factor = 2;

static ks_status double_gold(void *user, ks_value **save, ks_error **err)
{
    return ks_value_set_i64(save, "/gold", *(int *)user * ks_value_get_i64(*save, "/gold", 0), err);
}

KS_FUNCTIONS_ENTRY(context, err)
{
    if (getenv("FUNCTIONS_FAIL"))
        return ks_error_set(err, KS_CONFIG, NULL, "the item table is missing");
    ks_status status = ks_context_define(context, "folder", "chosen", err);
    if (status == KS_OK)
        status = ks_context_provide_function(context, "double_gold", double_gold, &factor, err);
    return status;
}
