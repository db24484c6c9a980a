/* Where tests find files. The build defines three folders as string literals:
 *   SOURCE_DIR    the project's root
 *   BIN_DIR       the built programs
 *   TEST_BIN_DIR  the helper executables of tests/programs */
#pragma once

/* The path of `relative` in the outside data: $WATCHBILL_SHARED, or else the folder `shared` beside the project.
 * Skips the test, with a message, when it is not there. The next call overwrites the result. */
const char *shared_path(const char *relative);
