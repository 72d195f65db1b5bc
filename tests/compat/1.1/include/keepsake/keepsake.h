/**
 * @file
 * All that a game needs. Start reading at slot.h, pointer.h, layout.h and menu.h. A plugin includes
 * backend.h, codec.h, filter.h or schema.h instead.
 */
#ifndef KEEPSAKE_KEEPSAKE_H
#define KEEPSAKE_KEEPSAKE_H

#include <keepsake/action.h>
#include <keepsake/background.h>
#include <keepsake/batch.h>
#include <keepsake/cloud.h>
#include <keepsake/compare.h>
#include <keepsake/defaults.h>
#include <keepsake/history.h>
#include <keepsake/inspect.h>
#include <keepsake/json.h>
#include <keepsake/layout.h>
#include <keepsake/map.h>
#include <keepsake/menu.h>
#include <keepsake/pointer.h>
#include <keepsake/profile.h>
#include <keepsake/repair.h>
#include <keepsake/slot.h>
#include <keepsake/starter.h>
#include <keepsake/transfer.h>

#endif
