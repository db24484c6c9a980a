/* A message between the supervisor and a child is whole only with its last byte, and encodes as it decodes. */
#include "fuzz.h"
#include "runtime/message.h"

void fuzz_one(const char *text, size_t size) {
    Message message, again;
    int length = message_decode(unterminated(text, size), size, &message, NULL);
    if (length <= 0)
        return;
    HOLDS((size_t)length <= size && message_decode(text, (size_t)length - 1, &again, NULL) == 0);
    AUTO(buf_release) Buf first = {0}, second = {0};
    message_encode(&message, &first);
    HOLDS(message_decode(first.data, first.size, &again, NULL) == (int)first.size);
    message_encode(&again, &second);
    HOLDS(first.size == second.size && memcmp(first.data, second.data, first.size) == 0);
}
