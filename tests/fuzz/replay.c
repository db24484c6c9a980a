/* Runs a target on its corpus, with no libFuzzer. A corpus has one input a line, in which \xHH stands for a byte. */
#include "base/file.h"
#include "base/vec.h"
#include "fuzz.h"

enum { CORPUS_LIMIT = 16 << 20 };

static void replay(const char *line) {
    uint8_t *bytes = arena_take(strlen(line) + 1);
    size_t size = 0;
    while (*line) {
        bool escaped = text_after(line, "\\x") && line[2] && line[3];
        bytes[size++] = escaped ? (uint8_t)strtoul((char[]){line[2], line[3], 0}, NULL, 16) : (uint8_t)*line;
        line += escaped ? 4 : 1;
    }
    LLVMFuzzerTestOneInput(bytes, size);
}

int main(int argc, char **argv) {
    ARENA_SCOPE(arena);
    Error err = {"give the corpus file as the one argument"};
    char *corpus;
    if (argc != 2 || file_read(argv[1], CORPUS_LIMIT, &corpus, NULL, &err) < 0) {
        fprintf(stderr, "%s\n", err.text);
        return 2;
    }
    Strings lines = strings_split(corpus, '\n');
    HOLDS(lines.count > 1);
    VEC_EACH(line, &lines)
        replay(*line);
    return 0;
}
