/* The schema's actions and view. An action runs only on arguments that it has validated. */
#ifndef QUIZ_ACTIONS_H
#define QUIZ_ACTIONS_H

#include <keepsake/schema.h>

ks_status quiz_append_validate(void *self, ks_call *call, const ks_value *args, ks_error **err);
ks_status quiz_append_run(void *self, ks_call *call, const ks_value *args, ks_value **save,
                          ks_error **err);

ks_status quiz_answer_validate(void *self, ks_call *call, const ks_value *args, ks_error **err);
ks_status quiz_answer_run(void *self, ks_call *call, const ks_value *args, ks_value **save,
                          ks_error **err);

ks_status quiz_reveal_validate(void *self, ks_call *call, const ks_value *args, ks_error **err);
ks_status quiz_reveal_run(void *self, ks_call *call, const ks_value *args, ks_value **save,
                          ks_error **err);

ks_status quiz_view(void *self, ks_call *call, const ks_value *args, const ks_value *save,
                    ks_value **view, ks_error **err);

#endif
