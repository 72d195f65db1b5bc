if PLUGIN_QUIZ
if PLUGIN_CARTRIDGE
quiz_game = tests/quiz/game.c tests/quiz/game.h

test_programs += tests/quiz/test-quiz
tests_quiz_test_quiz_SOURCES = tests/quiz/test-quiz.c $(quiz_game)
tests_quiz_test_quiz_CPPFLAGS = $(TEST_CPPFLAGS)
tests_quiz_test_quiz_LDADD = $(TEST_LIBS)

test_programs += tests/quiz/test-questions
tests_quiz_test_questions_SOURCES = tests/quiz/test-questions.c $(quiz_game)
tests_quiz_test_questions_CPPFLAGS = $(TEST_CPPFLAGS)
tests_quiz_test_questions_LDADD = $(TEST_LIBS)

if PLATFORM_POSIX
test_programs += tests/quiz/test-together
threaded_tests += tests/quiz/test-together
tests_quiz_test_together_SOURCES = tests/quiz/test-together.c $(quiz_game)
tests_quiz_test_together_CPPFLAGS = $(TEST_CPPFLAGS)
tests_quiz_test_together_LDADD = $(TEST_LIBS)

test_scripts += tests/quiz/test-tool.sh
endif

benchmarks += tests/bench/quiz
tests_bench_quiz_SOURCES = tests/bench/quiz.c $(quiz_game)
tests_bench_quiz_CPPFLAGS = $(TEST_CPPFLAGS)
tests_bench_quiz_LDADD = $(BENCH_LIBS)
endif
endif
