if PLUGIN_QUIZ
modules += modules/schema-quiz.la
modules_schema_quiz_la_SOURCES = \
	plugins/common/trail.h \
	plugins/schemas/quiz/actions.h \
	plugins/schemas/quiz/answer.c \
	plugins/schemas/quiz/append.c \
	plugins/schemas/quiz/arguments.c \
	plugins/schemas/quiz/arguments.h \
	plugins/schemas/quiz/lens.c \
	plugins/schemas/quiz/lens.h \
	plugins/schemas/quiz/mastery.c \
	plugins/schemas/quiz/mastery.h \
	plugins/schemas/quiz/progress.c \
	plugins/schemas/quiz/progress.h \
	plugins/schemas/quiz/question.c \
	plugins/schemas/quiz/question.h \
	plugins/schemas/quiz/quiz.c \
	plugins/schemas/quiz/stored.h \
	plugins/schemas/quiz/text.c \
	plugins/schemas/quiz/text.h \
	plugins/schemas/quiz/trivia.c \
	plugins/schemas/quiz/trivia.h \
	plugins/schemas/quiz/view.c \
	plugins/schemas/quiz/vocabulary.c \
	plugins/schemas/quiz/vocabulary.h
modules_schema_quiz_la_CPPFLAGS = $(COMMON_CPPFLAGS)
modules_schema_quiz_la_LDFLAGS = $(MODULE_FLAGS)
modules_schema_quiz_la_LIBADD = $(MODULE_LIBS)
endif

dist_conf_DATA += conf/cartridge.json
