/* Makes Criterion and the sanitizers work together. The build links this file into every test program. */
#include <stdlib.h>

/* The build asks for this symbol. The hooks cannot pull the file in, since the runtimes have defaults for them. */
const char sanitizer_hooks = 0;

const char *__asan_default_options(void);
const char *__tsan_default_options(void);

/* Criterion ignores the exit status of a test that has reported its result, and leaks are found after that. It does
 * notice a signal. */
const char *__asan_default_options(void) {
    return "abort_on_error=1";
}

const char *__tsan_default_options(void) {
    return "abort_on_error=1:halt_on_error=1";
}

#if defined(__SANITIZE_THREAD__) && defined(__x86_64__)
/* Criterion maps memory at 0x200000000000 + (rand_r() << 24), nearly all of which ThreadSanitizer keeps for itself.
 * These numbers steer it to the free range just below the program. Tests must not take randomness from rand_r. */
int rand_r(unsigned *seed) {
    *seed = *seed * 1103515245U + 12345U;
    return 0x350000 + (int)(*seed >> 18);
}
#endif
